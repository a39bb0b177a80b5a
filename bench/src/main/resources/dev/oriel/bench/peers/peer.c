/*
 * The rows of `oriel bench` on MPI. The arguments, if any, are the CPU of each rank.
 *
 * Rank 0 reads requests, one a line:      WORK BYTES WORKERS SAMPLES MILLISECONDS STEPS
 * and answers each with SAMPLES lines:    sample NANOS_PER_STEP LINE_NANOS_BEFORE LINE_NANOS_AFTER
 *
 * If STEPS is 0, a warm-up finds how many steps fill a sample. Otherwise there is none.
 *
 * Either all ranks work, or rank 0 alone. A rank with nothing to do sleeps on a semaphore and not in MPI, which would
 * spin and take a core from whoever is measured next. The program ends when its input does.
 */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, MAX_RANKS = 256, BURST = 64, COLUMN = 256, STRIDE = COLUMN + 2, BURSTS = 9, TRIPS = 100 };
enum { INDICES = 10000, INDEX_SPREAD = 5 };

typedef struct {
    char work[32];
    long bytes;
    int workers, samples, millis, steps;
} Request;

static struct {
    _Atomic int64_t line;
    _Alignas(128) sem_t wake[MAX_RANKS];
} *control;

static int rank, size, next, last, pinned, bytes;
static MPI_Win win;
static MPI_Group neighbour;
static MPI_Datatype column_type, indexed_type;
static void *buffer;

#define STEPS for (int64_t i = 0; i < steps; i++)

static void put(int64_t steps) {
    STEPS {
        MPI_Put(buffer, bytes, MPI_BYTE, next, 0, bytes, MPI_BYTE, win);
        MPI_Win_flush(next, win);
    }
}

static void get(int64_t steps) {
    STEPS {
        MPI_Get(buffer, bytes, MPI_BYTE, next, 0, bytes, MPI_BYTE, win);
        MPI_Win_flush(next, win);
    }
}

static void burst(int64_t steps) {
    STEPS {
        for (int slot = 0; slot < BURST; slot++) {
            MPI_Put(&i, 1, MPI_INT64_T, next, slot * 8, 1, MPI_INT64_T, win);
        }
        MPI_Win_flush(next, win);
    }
}

static size_t column_room(void) { return COLUMN * STRIDE * sizeof(double); }

static void column(int64_t steps) {
    STEPS {
        MPI_Put(buffer, 1, column_type, next, 0, 1, column_type, win);
        MPI_Win_flush(next, win);
    }
}

static size_t indexed_room(void) { return INDICES * INDEX_SPREAD * sizeof(double); }

/* The top two bits of a multiplicative hash scatter the indices, as in OneSided.java. */
static void prepare_indexed(void *base) {
    static int indices[INDICES];
    for (uint32_t i = 0; i < INDICES; i++) indices[i] = (int) (i * INDEX_SPREAD + (i * 0x9e3779b1u >> 30));
    MPI_Type_create_indexed_block(INDICES, 1, indices, MPI_DOUBLE, &indexed_type);
    MPI_Type_commit(&indexed_type);
}

static void indexed_get(int64_t steps) {
    STEPS {
        MPI_Get(buffer, INDICES, MPI_DOUBLE, next, 0, 1, indexed_type, win);
        MPI_Win_flush(next, win);
    }
}

static void indexed_sum(int64_t steps) {
    STEPS {
        MPI_Accumulate(buffer, INDICES, MPI_DOUBLE, next, 0, 1, indexed_type, MPI_SUM, win);
        MPI_Win_flush(next, win);
    }
}

static void fetch_add(int64_t steps) {
    int64_t one = 1, old;
    STEPS {
        MPI_Fetch_and_op(&one, &old, MPI_INT64_T, next, 0, MPI_SUM, win);
        MPI_Win_flush(next, win);
    }
}

static void cas(int64_t steps) {
    int64_t first, old;
    MPI_Get(&first, 1, MPI_INT64_T, next, 0, 1, MPI_INT64_T, win);
    MPI_Win_flush(next, win);
    STEPS {
        int64_t expected = first + i, value = expected + 1;
        MPI_Compare_and_swap(&value, &expected, &old, MPI_INT64_T, next, 0, win);
        MPI_Win_flush(next, win);
    }
}

static void sum(int64_t steps) {
    STEPS {
        MPI_Accumulate(buffer, bytes / 8, MPI_DOUBLE, next, 0, bytes / 8, MPI_DOUBLE, MPI_SUM, win);
        MPI_Win_flush(next, win);
    }
}

static void lock_as(int type, int64_t steps) {
    STEPS {
        MPI_Win_lock(type, last, 0, win);
        MPI_Put(&i, 1, MPI_INT64_T, last, 0, 1, MPI_INT64_T, win);
        MPI_Win_unlock(last, win);
    }
}

static void lock(int64_t steps) { lock_as(MPI_LOCK_EXCLUSIVE, steps); }

static void lock_shared(int64_t steps) { lock_as(MPI_LOCK_SHARED, steps); }

static void pscw(int64_t steps) {
    STEPS {
        MPI_Win_post(neighbour, 0, win);
        MPI_Win_start(neighbour, 0, win);
        MPI_Put(&i, 1, MPI_INT64_T, next, 0, 1, MPI_INT64_T, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
    }
}

static void fence(int64_t steps) {
    STEPS {
        MPI_Put(&i, 1, MPI_INT64_T, next, 0, 1, MPI_INT64_T, win);
        MPI_Win_fence(0, win);
    }
}

static void barrier(int64_t steps) {
    STEPS MPI_Barrier(MPI_COMM_WORLD);
}

static void create(int64_t steps) {
    STEPS {
        void *base;
        MPI_Win created;
        MPI_Win_allocate(PAGE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &created);
        MPI_Win_free(&created);
    }
}

#include "collectives.c"
#include "solvers.c"

/* The sweeps are named OPERATION-EPOCH. */

static char operation;

static inline void transfer(void) {
    switch (operation) {
    case 'p': MPI_Put(buffer, bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, win); break;
    case 'g': MPI_Get(buffer, bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, win); break;
    default: MPI_Accumulate(buffer, bytes / 8, MPI_DOUBLE, 1, 0, bytes / 8, MPI_DOUBLE, MPI_SUM, win);
    }
}

static void sweep_flush(int64_t steps) {
    STEPS {
        transfer();
        MPI_Win_flush(1, win);
    }
}

static void sweep_lock(int64_t steps) {
    STEPS {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        transfer();
        MPI_Win_unlock(1, win);
    }
}

static void sweep_fence(int64_t steps) {
    STEPS {
        if (rank == 0) transfer();
        MPI_Win_fence(0, win);
    }
}

static void sweep_pscw(int64_t steps) {
    STEPS {
        if (rank == 0) {
            MPI_Win_start(neighbour, 0, win);
            transfer();
            MPI_Win_complete(win);
        } else {
            MPI_Win_post(neighbour, 0, win);
            MPI_Win_wait(win);
        }
    }
}

typedef struct {
    const char *name;
    void (*run)(int64_t steps);
    enum { OWN_EPOCHS, LOCK_ALL, FENCED } epoch;
    /* If they are given: the bytes that the window and the buffer need, and what sets the window up. */
    size_t (*room)(void);
    void (*prepare)(void *base);
} Work;

static const Work WORKS[] = {
    {"put", put, LOCK_ALL},
    {"get", get, LOCK_ALL},
    {"burst", burst, LOCK_ALL},
    {"column", column, LOCK_ALL, column_room},
    {"indexed_get", indexed_get, LOCK_ALL, indexed_room, prepare_indexed},
    {"indexed_sum", indexed_sum, LOCK_ALL, indexed_room, prepare_indexed},
    {"fetch_add", fetch_add, LOCK_ALL},
    {"cas", cas, LOCK_ALL},
    {"sum", sum, LOCK_ALL},
    {"lock", lock, OWN_EPOCHS},
    {"lock_shared", lock_shared, OWN_EPOCHS},
    {"pscw", pscw, OWN_EPOCHS},
    {"fence", fence, FENCED},
    {"barrier", barrier, OWN_EPOCHS},
    {"create", create, OWN_EPOCHS},
    {"-flush", sweep_flush, LOCK_ALL},
    {"-lock", sweep_lock, OWN_EPOCHS},
    {"-fence", sweep_fence, FENCED},
    {"-pscw", sweep_pscw, OWN_EPOCHS},
    {"allreduce", allreduce, OWN_EPOCHS, collective_room},
    {"broadcast", broadcast, OWN_EPOCHS, collective_room},
    {"allgather", allgather, OWN_EPOCHS, collective_room},
    {"alltoall", alltoall, OWN_EPOCHS, collective_room},
    {"halo_rows", halo_rows, FENCED, square_room, prepare_tile},
    {"halo_columns", halo_columns, FENCED, square_room, prepare_tile},
    {"halo_step", halo_step, FENCED, square_room, prepare_tile},
    {"cube_step", cube_step, FENCED, cube_room, prepare_tile},
    {"lattice_step", lattice_step, FENCED, lattice_room, prepare_lattice},
    {"ghosts", ghosts, OWN_EPOCHS, ghosts_room, prepare_ghosts},
};

static const Work *find(const char *name) {
    const char *epoch = strchr(name, '-');
    for (size_t i = 0; i < sizeof WORKS / sizeof *WORKS; i++) {
        if (strcmp(WORKS[i].name, epoch ? epoch : name) == 0) return &WORKS[i];
    }
    fprintf(stderr, "There is no work called %s\n", name);
    MPI_Abort(MPI_COMM_WORLD, 2);
    return NULL;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *) a, y = *(const double *) b;
    return (x > y) - (x < y);
}

/* As the harness does it: rank 0 makes a word odd, rank 1 makes it even, and the median burst counts. */
static double line_nanos(void) {
    static int64_t sequence;
    double bursts[BURSTS];
    for (int b = 0; b < BURSTS; b++) {
        double start = MPI_Wtime();
        for (int trip = 0; trip < TRIPS; trip++, sequence += 2) {
            if (rank == 0) atomic_store_explicit(&control->line, sequence + 1, memory_order_release);
            while (atomic_load_explicit(&control->line, memory_order_acquire) != sequence + 2 - rank) {}
            if (rank == 1) atomic_store_explicit(&control->line, sequence + 2, memory_order_release);
        }
        bursts[b] = (MPI_Wtime() - start) * 1e9 / TRIPS;
    }
    qsort(bursts, BURSTS, sizeof *bursts, ascending);
    return bursts[BURSTS / 2];
}

/* Returns rank 0's seconds until the last worker is done. */
static double timed(const Work *work, int64_t steps, MPI_Comm workers) {
    MPI_Barrier(workers);
    double start = MPI_Wtime();
    work->run(steps);
    MPI_Barrier(workers);
    double seconds = MPI_Wtime() - start;
    MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, workers);
    return seconds;
}

/* Warms the work up, and returns how many steps take that long. */
static int64_t calibrate(const Work *work, double wanted, MPI_Comm workers) {
    int64_t steps = 1;
    timed(work, 1, workers); /* faults the pages in */
    for (double seconds = 0; seconds < wanted / 2;) {
        seconds = timed(work, steps, workers);
        steps = seconds * 4 < wanted ? steps * 4 : (int64_t) (steps * wanted / seconds) + 1;
    }
    return steps;
}

static void take_samples(const Work *work, const Request *request) {
    MPI_Comm workers = request->workers == 1 ? MPI_COMM_SELF : MPI_COMM_WORLD;
    int paired = pinned && request->workers == 2 && request->steps == 0;
    int64_t steps = request->steps > 0 ? request->steps : calibrate(work, request->millis / 1e3, workers);
    double results[request->samples][3];
    for (int s = 0; s < request->samples; s++) {
        results[s][1] = paired ? line_nanos() : -1;
        results[s][0] = timed(work, steps, workers) * 1e9 / steps;
        results[s][2] = paired ? line_nanos() : -1;
    }
    for (int s = 0; rank == 0 && s < request->samples; s++) {
        printf("sample %.4f %.1f %.1f\n", results[s][0], results[s][1], results[s][2]);
    }
}

/* The other ranks sleep until rank 0 gets here. */
static void follow_rank_0(void) {
    if (rank == 0) {
        for (int other = 1; other < size; other++) sem_post(&control->wake[other]);
    } else {
        while (sem_wait(&control->wake[rank]) != 0) {}
    }
}

static void serve(const Request *request) {
    const Work *work = find(request->work);
    operation = request->work[0];
    bytes = (int) request->bytes;
    size_t room = ((work->room ? work->room() : (size_t) bytes) / PAGE + 1) * PAGE;
    buffer = memset(aligned_alloc(PAGE, room), 0x3f, room);

    /* Each rank's part starts on a page of its own, as in Oriel's allocated windows. */
    void *base;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    MPI_Win_allocate_shared((MPI_Aint) room, 1, info, MPI_COMM_WORLD, &base, &win);
    MPI_Info_free(&info);
    memset(base, 0, room);
    if (work->prepare) work->prepare(base);
    MPI_Barrier(MPI_COMM_WORLD);

    if (work->epoch == FENCED) MPI_Win_fence(0, win);
    if (rank < request->workers) {
        if (work->epoch == LOCK_ALL) MPI_Win_lock_all(0, win);
        take_samples(work, request);
        if (work->epoch == LOCK_ALL) MPI_Win_unlock_all(win);
    }
    follow_rank_0();
    MPI_Win_free(&win);
    free(buffer);
    MPI_Barrier(MPI_COMM_WORLD);
    fflush(stdout);
}

static void pin(int cpu) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) {
        perror("sched_setaffinity");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    last = size - 1;
    pinned = argc > size;
    if (pinned) pin(atoi(argv[1 + rank]));

    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &next, &neighbour);
    MPI_Type_vector(COLUMN, 1, STRIDE, MPI_DOUBLE, &column_type);
    MPI_Type_commit(&column_type);

    MPI_Win control_win;
    MPI_Aint length;
    int unit;
    void *base;
    MPI_Win_allocate_shared(rank == 0 ? sizeof *control + PAGE : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base,
                            &control_win);
    MPI_Win_shared_query(control_win, 0, &length, &unit, &base);
    control = (void *) (((uintptr_t) base + PAGE - 1) / PAGE * PAGE);
    if (rank == 0) atomic_store(&control->line, 0);
    sem_init(&control->wake[rank], 1, 0);
    MPI_Barrier(MPI_COMM_WORLD);

    for (;;) {
        Request r = {0};
        const char *format = "%31s %ld %d %d %d %d";
        if (rank == 0 && scanf(format, r.work, &r.bytes, &r.workers, &r.samples, &r.millis, &r.steps) != 6) {
            r.workers = 0;
        }
        follow_rank_0();
        MPI_Bcast(&r, sizeof r, MPI_BYTE, 0, MPI_COMM_WORLD);
        if (r.workers == 0) break;
        serve(&r);
    }
    MPI_Win_free(&control_win);
    MPI_Finalize();
    return 0;
}
