package dev.oriel.internal.collective;

import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.MeetingLayout;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Memory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Makes a communicator of some of another's ranks. It meets in a file of its own, which its first rank writes. */
public final class Derivation {
    private Derivation() {}

    public static Meeting split(Meeting parent, int color, int key) {
        Membership members = parent.members();
        parent.meet(Call.SPLIT.signature(), (long) color << 32 | Integer.toUnsignedLong(key), Round.FIRST);
        int[] ranks = IntStream.range(0, members.size())
                .filter(rank -> (int) (parent.value(rank) >> 32) == color)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> (int) parent.value(rank)))
                .mapToInt(Integer::intValue)
                .toArray();
        parent.meet(Call.SPLIT.signature(), members.job().newId(), Round.LATER);
        long id = parent.value(ranks[0]);
        Meeting child = null;
        try {
            parent.together(Call.SPLIT, () -> {
                if (ranks[0] == members.rank()) {
                    create(members, ranks, id);
                }
            });
            try {
                child = enter(members, ranks, id);
            } catch (RuntimeException e) {
                throw parent.refuse(e, Round.LATER);
            }
            parent.meet(Call.SPLIT.signature(), 0, Round.LATER);
            return child;
        } catch (RuntimeException e) {
            if (child != null) {
                child.lifetime().close();
            }
            if (child == null || !parent.hasDroppedOut()) { // otherwise the last rank to close it deletes it
                SharedFile.delete(path(members, id));
            }
            throw e;
        }
    }

    static Path path(Membership parent, long id) {
        return parent.job().folder().file(JobFolder.MEETING, id);
    }

    /** Writes the meeting place of the parent's {@code ranks}, in their new order. */
    static void create(Membership parent, int[] ranks, long id) {
        long length = MeetingLayout.length(ranks.length);
        try (SharedFile file = SharedFile.create(path(parent, id))) {
            file.reserve(0, length);
            try (Mapping mapping = file.map(0, length, 1)) {
                for (int rank = 0; rank < ranks.length; rank++) {
                    Memory.putInt(
                            mapping.address() + MeetingLayout.rosterOffset(rank), parent.incarnation(ranks[rank]));
                    Memory.putInt(
                            mapping.address()
                                    + MeetingLayout.seatOffset(ranks.length, rank)
                                    + MeetingLayout.JOB_RANK_OFFSET,
                            parent.jobRank(ranks[rank]));
                }
                Memory.putIntRelease(mapping.address() + MeetingLayout.SIZE_OFFSET, ranks.length); // for isHeld
            }
        }
    }

    static Meeting enter(Membership parent, int[] ranks, long id) {
        int rank = 0;
        while (ranks[rank] != parent.rank()) {
            rank++;
        }
        int[] jobRanks = Arrays.stream(ranks).map(parent::jobRank).toArray();
        try (SharedFile file = SharedFile.open(path(parent, id))) {
            Mapping mapping = file.map(0, MeetingLayout.length(ranks.length), 1);
            return Meeting.derived(Membership.derived(parent.job(), jobRanks, rank, mapping), file.path());
        }
    }

    /** Returns whether a meeting's file is being written, or has a member that is neither gone nor has closed it. */
    public static boolean isHeld(Job job, SharedFile file, long id) {
        boolean creatorLives = job.isCreatorAlive(id); // first: it may finish the file and then die
        int size = file.read(MeetingLayout.SIZE_OFFSET, Integer.BYTES).getInt();
        for (int rank = 0; rank < Math.min(size, job.size()); rank++) {
            ByteBuffer seat = file.read(MeetingLayout.seatOffset(size, rank), MeetingLayout.PAYLOADS_OFFSET);
            int jobRank = Math.floorMod(seat.getInt(MeetingLayout.JOB_RANK_OFFSET), job.size());
            int incarnation =
                    file.read(MeetingLayout.rosterOffset(rank), Integer.BYTES).getInt();
            if (seat.getInt(MeetingLayout.CLOSED_OFFSET) == 0
                    && job.liveness().of(jobRank, incarnation).mayWrite()) {
                return true;
            }
        }
        return size == 0 && creatorLives;
    }
}
