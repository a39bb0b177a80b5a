/* The rows of collective calls, which peer.c includes. CollectiveCalls.java does the same work. */

/* The send buffer comes first, and the receive buffer starts on a later page. */
static size_t send_room(void) { return ((size_t) bytes / PAGE + 1) * PAGE; }

static size_t collective_room(void) { return send_room() + (size_t) bytes * size; }

static void *rewritten(double value) {
    double *send = buffer;
    for (long i = 0; i < bytes / 8; i += 8) send[i] = value;
    return send;
}

static void *receive_buffer(void) { return (char *) buffer + send_room(); }

static void allreduce(int64_t steps) {
    STEPS MPI_Allreduce(rewritten(i), receive_buffer(), bytes / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void broadcast(int64_t steps) {
    STEPS MPI_Bcast(rank == 0 ? rewritten(i) : buffer, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void allgather(int64_t steps) {
    STEPS MPI_Allgather(rewritten(i), bytes, MPI_BYTE, receive_buffer(), bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void alltoall(int64_t steps) {
    STEPS MPI_Alltoall(rewritten(i), bytes / size, MPI_BYTE, receive_buffer(), bytes / size, MPI_BYTE, MPI_COMM_WORLD);
}
