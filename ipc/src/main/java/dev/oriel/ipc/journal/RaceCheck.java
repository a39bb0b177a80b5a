package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.ipc.journal.Access.Mode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares each access with the earlier accesses of other processes, using the {@link Order} built so far. */
final class RaceCheck implements Analysis {
    /** About 250 MB. It takes that many different footprints with no order between them to get here. */
    private static final int MAX_REMEMBERED = 1_000_000;

    private final List<Actor> actors = new ArrayList<>();
    private final List<Actor> actorsByRank = new ArrayList<>();
    private final Map<Long, WindowState> windows = new HashMap<>();
    private final Findings findings;
    private final Order order;
    private int remembered;
    private boolean blind;

    RaceCheck(List<Rank> ranks, Findings findings) {
        this.findings = findings;
        List<Long> processes = ranks.stream().map(Rank::process).distinct().toList();
        processes.forEach(_ -> actors.add(new Actor(actors.size(), processes.size())));
        Map<Rank.Job, BitSet> present = new LinkedHashMap<>();
        for (Rank rank : ranks) {
            actorsByRank.add(actors.get(processes.indexOf(rank.process())));
            actorsByRank.getLast().queuesLeft++;
            present.computeIfAbsent(rank.job(), _ -> new BitSet()).set(rank.number());
        }
        present.forEach((job, numbers) -> numbers.flip(0, job.size()));
        present.values().removeIf(BitSet::isEmpty);
        present.forEach(findings::missing);
        order = new Order(actors, !present.isEmpty());
    }

    @Override
    public void begin(Rank rank) {
        order.begin(rank, actorsByRank.get(rank.index()));
    }

    @Override
    public void end(Rank rank, boolean left) {
        Actor actor = actorsByRank.get(rank.index());
        actor.queuesLeft--;
        order.end(actor, left);
    }

    /** Whatever the rank did next may have ordered the others. */
    @Override
    public void lose(Rank rank) {
        if (!blind) {
            findings.blinded(rank);
        }
        blind = true;
    }

    @Override
    public void accept(Event event) {
        if (blind) {
            return;
        }
        Actor actor = actorsByRank.get(event.rank().index());
        order.advance(actor, event);
        switch (event.kind()) {
            case COLLECTIVE, REPAIR, PASSED, FAILURE -> order.follow(actor, event);
            default -> accept(actor, event, windows.computeIfAbsent(event.scope(), _ -> new WindowState()));
        }
        if (event.kind() == TraceEvent.PASSED || event.kind() == TraceEvent.ATOMIC_READ) {
            boolean polled = event.kind() == TraceEvent.ATOMIC_READ && !actor.waiting.contains(event.thread());
            actor.optimistic.set(event.thread(), polled);
        }
        actor.waiting.set(event.thread(), event.kind() == TraceEvent.WAIT);
    }

    private void accept(Actor actor, Event event, WindowState window) {
        switch (event.kind()) {
            case OPEN -> {
                window.openers++;
                window.byName = event.offset() != 0;
            }
            case DIRECT, ATTACH -> {
                window.direct.add(actor);
                findings.direct(event.scope());
            }
            case CLOSE -> {
                if (--window.openers == 0 && !window.byName) {
                    windows.remove(event.scope());
                    remembered -= window.rememberedAccesses();
                }
            }
            default -> {}
        }
        // Apply an event's ordering first, since an atomic read may be ordered by the value that it reads. A signalled
        // put is the exception: its signal completes it, so it has to be judged before that.
        if (event.kind() == TraceEvent.SIGNALLED_PUT) {
            judge(actor, event, window);
            order.follow(actor, event, window);
        } else {
            order.follow(actor, event, window);
            judge(actor, event, window);
        }
    }

    private void judge(Actor actor, Event event, WindowState window) {
        if (event.bytes() == 0) {
            return;
        }
        Mode mode = modeOf(actor, event);
        Access access = new Access(
                event,
                mode,
                Footprint.of(event.offset(), event.length(), event.stride(), event.repeats()),
                actor.now(),
                mode == Mode.WRITE || mode == Mode.ACCUMULATE ? actor.batch(window, event.peer()) : null);
        findings.judged();
        List<History> histories = window.histories(event.peer());
        History own = null;
        for (History history : histories) {
            if (history.actor.index == actor.index) {
                own = history.mode == mode ? history : own;
                continue;
            }
            History.Conflict conflict = history.conflictWith(access, actor.clock);
            if (conflict != null) {
                boolean issuedBefore = conflict.earlier().issued() <= actor.clock.known[history.actor.index];
                findings.conflict(conflict, event, issuedBefore);
            }
        }
        if (own == null) {
            own = new History(actor, access);
            histories.add(own);
        }
        remember(own, access);
    }

    private void remember(History history, Access access) {
        remembered -= history.size();
        if (history.isDueForPruning()) {
            history.prune(actors);
        }
        if (remembered + history.size() >= MAX_REMEMBERED) {
            findings.forgotten(history.size());
            history.clear();
        }
        history.add(access);
        remembered += history.size();
    }

    private static Mode modeOf(Actor actor, Event event) {
        return switch (event.kind()) {
            case GET -> actor.optimistic.contains(event.thread()) ? Mode.OPTIMISTIC_READ : Mode.READ;
            case PUT, SIGNALLED_PUT -> Mode.WRITE;
            case ACCUMULATE -> Mode.ACCUMULATE;
            case ATOMIC_READ -> Mode.ATOMIC_READ;
            default -> Mode.ATOMIC_WRITE;
        };
    }
}
