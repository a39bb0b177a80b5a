package dev.oriel.model;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Visits every state of a model breadth first, so the first violation that it meets has a shortest trace. If no state
 * is wrong in itself, it looks for one with a wait that no sequence of helpful moves can end.
 *
 * @param <S> the type of the states
 */
final class Explorer<S> {
    static final String ENDLESS_WAIT = "a rank waits for ever";

    /** A finite transition system. Sets of waits are bit masks, in which the model gives each bit its meaning. */
    interface Model<S> {
        S initial();

        /** Offers each possible move with the state that it leads to, and leaves the given state as it is. */
        void forEachMove(S state, BiConsumer<Move, S> successors);

        /** Returns a compact value that two states share only if they are equal. */
        String key(S state);

        /** Returns what is wrong with a state, or null. */
        @Nullable
        String violation(S state);

        /** Returns the waits that are going on in a state. */
        int waits(S state);
    }

    /** One atomic step, whose {@code toString} is its line in a trace. */
    interface Move {
        /** Returns the waits that may count on this move. None may count on a kill, for instance. */
        int helps();
    }

    /** The number of states seen, and a violation with the moves that lead to it, if there is one. */
    record Result(int states, @Nullable String violation, List<Move> trace) {
        @Override
        public String toString() {
            StringBuilder text = new StringBuilder(states + " states, ");
            text.append(violation == null ? "no violation" : violation + " after:");
            for (Move move : trace) {
                text.append("\n    ").append(move);
            }
            return text.toString();
        }
    }

    /** What is kept of a state once its successors are known. */
    private static final class Node {
        final @Nullable Node parent;
        final @Nullable Move move;
        /** The waits for which no way out has been found yet. */
        int stuck;

        Node(@Nullable Node parent, @Nullable Move move, int waits) {
            this.parent = parent;
            this.move = move;
            stuck = waits;
        }
    }

    private record Edge(Node from, Node to, int helps) {}

    private record Visit<T>(T state, Node node) {}

    private final Model<S> model;
    private final Map<String, Node> seen = new HashMap<>();
    private final List<Node> nearestFirst = new ArrayList<>();
    private final List<Edge> helpfulEdges = new ArrayList<>();
    private final Queue<Visit<S>> frontier = new ArrayDeque<>();

    private Explorer(Model<S> model) {
        this.model = model;
    }

    static <T> Result explore(Model<T> model) {
        return new Explorer<>(model).run();
    }

    private Result run() {
        reach(model.initial(), null, null);
        while (!frontier.isEmpty()) {
            Visit<S> visit = frontier.remove();
            Node from = visit.node();
            String violation = model.violation(visit.state());
            if (violation != null) {
                return found(violation, from);
            }
            model.forEachMove(visit.state(), (move, next) -> {
                Node to = reach(next, from, move);
                if ((from.stuck & move.helps()) != 0) {
                    helpfulEdges.add(new Edge(from, to, move.helps()));
                }
            });
        }
        findWaysOut();
        for (Node node : nearestFirst) {
            if (node.stuck != 0) {
                return found(ENDLESS_WAIT, node);
            }
        }
        return new Result(seen.size(), null, List.of());
    }

    private Node reach(S state, @Nullable Node parent, @Nullable Move move) {
        String key = model.key(state);
        Node node = seen.get(key);
        if (node == null) {
            node = new Node(parent, move, model.waits(state));
            seen.put(key, node);
            nearestFirst.add(node);
            frontier.add(new Visit<>(state, node));
        }
        return node;
    }

    /** Most edges lead away from the initial state, so going through them backwards takes few passes. */
    private void findWaysOut() {
        boolean changed = true;
        while (changed) {
            changed = false;
            for (Edge edge : helpfulEdges.reversed()) {
                int freed = edge.from().stuck & edge.helps() & ~edge.to().stuck;
                edge.from().stuck &= ~freed;
                changed |= freed != 0;
            }
        }
    }

    private Result found(String violation, Node last) {
        List<Move> moves = new ArrayList<>();
        for (Node node = last; node != null && node.move != null; node = node.parent) {
            moves.add(node.move);
        }
        return new Result(seen.size(), violation, moves.reversed());
    }
}
