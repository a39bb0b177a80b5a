package dev.oriel.internal.window;

/** Where in the job's files some memory lies, so that other ranks can map it. */
record Source(String fileName, long offset) {}
