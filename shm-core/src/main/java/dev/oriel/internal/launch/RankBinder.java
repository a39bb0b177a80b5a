package dev.oriel.internal.launch;

import dev.oriel.launch.BindTo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides where ranks run, and puts them there. Sets of CPUs are lists as the kernel writes them: {@code 0-3,8}. */
public interface RankBinder {
    /** Where one rank runs: its process, and its main thread if that is to be narrower. */
    record Seat(String processCpus, @Nullable String mainCpus) {}

    /** A seat for each rank, and a sentence on how that falls short of the request, if it does. */
    record Seating(List<Seat> seats, @Nullable String shortfall) {}

    /** Seats {@code size} ranks by a plan, or by the unit's usual plan if there is none. */
    Seating seat(BindTo unit, @Nullable String plan, int size);

    /** Confines the calling thread, and what it starts from now on. Throws unless the kernel confirms it. */
    void confine(String cpus);

    /** Returns the CPUs that the calling thread may run on. */
    String threadCpus();

    /** Says where the kernel lets the calling thread, as the main thread, and the rest of its process run. */
    String describe();
}
