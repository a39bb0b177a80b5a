package dev.oriel.examples.matrix;

/** A rectangle of a matrix: its top left corner and its size. In a local buffer it is packed row by row. */
record Patch(int row, int column, int rows, int columns) {}
