package dev.oriel.halo;

/**
 * What a rank shares with one neighbour, which may be itself. Either set may be empty.
 *
 * @param owned this rank's cells of which the neighbour has copies
 * @param ghosts this rank's copies of the neighbour's cells
 */
record Route(int neighbour, Cells owned, Cells ghosts) {}
