package dev.oriel.internal.collective;

import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Mapping;
import dev.oriel.internal.job.MeetingLayout;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.sys.Memory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Makes a communicator of some of another's ranks. It meets in a file of its own, which its first rank writes. */
public final class Derivation {
    private Derivation() {}

    public static Meeting split(Meeting parent, int color, int key) {
        Membership members = parent.members();
        parent.meet(Call.SPLIT.signature(), (long) color << 32 | Integer.toUnsignedLong(key), true);
        int[] ranks = IntStream.range(0, members.size())
                .filter(rank -> (int) (parent.value(rank) >> 32) == color)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> (int) parent.value(rank)))
                .mapToInt(Integer::intValue)
                .toArray();
        parent.meet(Call.SPLIT.signature(), JobFolder.newId(), false);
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
                throw parent.refuse(e);
            }
            parent.meet(Call.SPLIT.signature(), 0, false);
            return child;
        } catch (RuntimeException e) {
            if (child != null) {
                child.close();
            }
            SharedFile.delete(path(members, id));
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
                }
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
}
