package dev.oriel.examples.heat;

import dev.oriel.Datatype;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import java.lang.foreign.MemorySegment;

/** A put of a rectangle of cells between two arrays that both have it, described by vector datatypes. */
record BoxPut(long originOffset, Datatype originType, int target, long targetDisp, Datatype targetType) {
    static BoxPut of(Shape box, Shape originArray, int target, Shape targetArray) {
        return new BoxPut(
                originArray.offset(box.lower(0), box.lower(1)) * Double.BYTES,
                Datatype.vector(box.extent(0), box.extent(1), originArray.extent(1), Datatype.DOUBLE),
                target,
                targetArray.offset(box.lower(0), box.lower(1)),
                Datatype.vector(box.extent(0), box.extent(1), targetArray.extent(1), Datatype.DOUBLE));
    }

    /** Puts into the array that starts at {@code arrayDisp} in the target's part. */
    void put(Window window, MemorySegment origin, long arrayDisp) {
        window.put(target, arrayDisp + targetDisp, 1, targetType, origin, originOffset, 1, originType);
    }
}
