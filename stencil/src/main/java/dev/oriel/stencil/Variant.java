package dev.oriel.stencil;

import java.util.List;

/**
 * What a formula's vector loops are specialised for. The shape of the fields is no part of it.
 *
 * @param storages where each field lies
 * @param blockCells the length of a block, a multiple of every vector's
 */
record Variant(boolean floats, boolean inPlace, List<Storage> storages, int blockCells) {
    int cellBytes() {
        return floats ? Float.BYTES : Double.BYTES;
    }
}
