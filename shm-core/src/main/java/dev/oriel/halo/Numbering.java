package dev.oriel.halo;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;

/** One global numbering of entries, of which the ranks own consecutive ranges. */
final class Numbering {
    /** A rank's ghosts by owner: their {@code indices} in the owner's values, and their {@code places} in its own. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Requests(int[][] indices, int[][] places) {}

    /** Each rank's first index, and then the total. */
    private final long[] starts;

    Numbering(long[] owned) {
        starts = new long[owned.length + 1];
        for (int rank = 0; rank < owned.length; rank++) {
            starts[rank + 1] = starts[rank] + owned[rank];
        }
    }

    /** Groups the wanted indices by owner, and keeps their order. The ghosts lie from {@code firstPlace} on. */
    Requests sort(long[] wanted, int firstPlace) {
        int[] owners = new int[wanted.length];
        int[] counts = new int[starts.length - 1];
        for (int i = 0; i < wanted.length; i++) {
            owners[i] = owner(wanted[i], i);
            counts[owners[i]]++;
        }
        int[][] indices = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
        int[][] places = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
        for (int i = wanted.length - 1; i >= 0; i--) {
            int owner = owners[i];
            int at = --counts[owner];
            indices[owner][at] = (int) (wanted[i] - starts[owner]);
            places[owner][at] = firstPlace + i;
        }
        return new Requests(indices, places);
    }

    /** Finds the last rank that starts at or before an index, which passes over ranks that own nothing. */
    private int owner(long index, int position) {
        int low = 0;
        int high = starts.length - 1;
        if (index < 0 || index >= starts[high]) {
            throw new RmaException(
                    ErrorClass.RMA_RANGE,
                    "wanted[" + position + "] is " + index + ", but the ranks own " + starts[high] + " entries in all");
        }
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (starts[middle] <= index) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
