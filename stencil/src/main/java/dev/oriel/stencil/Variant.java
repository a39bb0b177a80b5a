package dev.oriel.stencil;

import java.util.BitSet;

/**
 * What a formula's vector loops are specialised for. The shape of the fields is no part of it.
 *
 * @param arrays the fields that lie in arrays; the others lie in native memory
 * @param blockCells the length of a block, a multiple of every vector's
 */
record Variant(boolean floats, boolean inPlace, BitSet arrays, int blockCells) {
    int cellBytes() {
        return floats ? Float.BYTES : Double.BYTES;
    }
}
