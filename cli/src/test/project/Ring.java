package com.example;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** A user's first program. The accumulate is long enough to reach a kernel, here without the Vector API. */
public final class Ring {
    private Ring() {}

    public static void main(String[] args) {
        try (Communicator job = Communicator.join(args[0], Integer.parseInt(args[1]), 2);
                Window window = Window.allocate(job, 8192, Double.BYTES)) {
            double[] values = new double[1024];
            Arrays.fill(values, job.rank() + 0.5);
            window.fence();
            window.accumulate(1 - job.rank(), 0, MemorySegment.ofArray(values), Datatype.DOUBLE, Op.SUM);
            window.fence();
            System.out.println(job.rank() + " got " + window.local().getAtIndex(ValueLayout.JAVA_DOUBLE, 1023));
        }
    }
}
