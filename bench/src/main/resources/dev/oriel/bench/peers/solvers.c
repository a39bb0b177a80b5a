/*
 * The rows of whole solvers and their exchanges, which peer.c includes. Halos.java and Solvers.java do the same work.
 *
 * Two tiles lie on a ring. The window holds two sets of fields that take turns, so one fence a step is enough, and
 * edges go straight into the neighbour's ghost cells.
 */

enum { DIRECTIONS = 9, OBSTACLE_SPACING = 16, GHOST_SPACING = 10 };

static long side, pitch;
/* The cells of one field, and of one set of fields. */
static long field_cells, set_cells;
/* The window, and where in it the set that is read now begins. */
static double *fields;
static long now;
static MPI_Datatype edge_type = MPI_DATATYPE_NULL;

static void fill(double *cells, long count, double value) {
    for (long c = 0; c < count; c++) cells[c] = value;
}

/* Takes the tile's side from the request's bytes, and returns the bytes of the window. */
static size_t measure_tile(int dimensions, int fields_in_set) {
    for (side = 1; side * side * (dimensions == 3 ? side : 1) * sizeof(double) < (size_t) bytes; side++) {}
    pitch = side + 2;
    field_cells = pitch * pitch * (dimensions == 3 ? pitch : 1);
    set_cells = fields_in_set * field_cells;
    return (2 * set_cells + field_cells) * sizeof(double);
}

static size_t square_room(void) { return measure_tile(2, 1); }

static size_t cube_room(void) { return measure_tile(3, 1); }

static size_t lattice_room(void) { return measure_tile(2, DIRECTIONS); }

static void prepare_tile(void *base) {
    fields = base;
    now = 0;
    fill(fields, 2 * set_cells, 1);
    if (edge_type != MPI_DATATYPE_NULL) MPI_Type_free(&edge_type);
    MPI_Type_vector(side, 1, pitch, MPI_DOUBLE, &edge_type);
    MPI_Type_commit(&edge_type);
}

static void put_cells(long from, long to, int count, MPI_Datatype type) {
    MPI_Put(fields + now + from, count, type, next, (now + to) * sizeof(double), count, type, win);
}

static void trade_rows(void) {
    for (long field = 0; field < set_cells; field += field_cells) {
        put_cells(field + pitch + 1, field + (side + 1) * pitch + 1, side, MPI_DOUBLE);
        put_cells(field + side * pitch + 1, field + 1, side, MPI_DOUBLE);
    }
    MPI_Win_fence(0, win);
}

/* Reads every eighth ghost cell. An edge that nobody reads would never leave the cache of the core that put it. */
static void look_at_halo(long along, long across) {
    const volatile double *cells = fields + now;
    for (long cell = 1; cell <= side; cell += 8) {
        (void) cells[cell * along];
        (void) cells[cell * along + (side + 1) * across];
    }
}

static void halo_rows(int64_t steps) {
    STEPS {
        trade_rows();
        look_at_halo(1, pitch);
        now = set_cells - now;
    }
}

static void halo_columns(int64_t steps) {
    STEPS {
        put_cells(pitch + 1, pitch + side + 1, 1, edge_type);
        put_cells(pitch + side, pitch, 1, edge_type);
        MPI_Win_fence(0, win);
        look_at_halo(pitch, 1);
        now = set_cells - now;
    }
}

static void relax(const double *restrict from, double *restrict to, long n) {
    long p = n + 2;
    for (long row = 1; row <= n; row++) {
        for (long c = row * p + 1; c <= row * p + n; c++) {
            to[c] = (from[c - p] + from[c + p] + from[c - 1] + from[c + 1]) * 0.25;
        }
    }
}

static void halo_step(int64_t steps) {
    STEPS {
        trade_rows();
        relax(fields + now, fields + set_cells - now, side);
        now = set_cells - now;
    }
}

static void relax_cube(const double *restrict from, double *restrict to, long n) {
    long p = n + 2, pp = p * p;
    for (long plane = 1; plane <= n; plane++) {
        for (long row = 1; row <= n; row++) {
            for (long c = plane * pp + row * p + 1; c <= plane * pp + row * p + n; c++) {
                to[c] = (from[c - pp] + from[c + pp] + from[c - p] + from[c + p] + from[c - 1] + from[c + 1]) * (1 / 6.0);
            }
        }
    }
}

static void cube_step(int64_t steps) {
    long plane = pitch * pitch;
    STEPS {
        put_cells(plane, (side + 1) * plane, plane, MPI_DOUBLE);
        put_cells(side * plane, 0, plane, MPI_DOUBLE);
        MPI_Win_fence(0, win);
        relax_cube(fields + now, fields + set_cells - now, side);
        now = set_cells - now;
    }
}

/* D2Q9 lattice-Boltzmann flow, with a field for each direction. The obstacles follow the two sets. */

static const int X[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, Y[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int OPPOSITE[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double WEIGHT[] = {4 / 9.0, 1 / 9.0, 1 / 9.0, 1 / 9.0, 1 / 9.0, 1 / 36.0, 1 / 36.0, 1 / 36.0, 1 / 36.0};
static const double INFLOW = 0.05, RELAXATION = 1.2;

static void prepare_lattice(void *base) {
    prepare_tile(base);
    for (int field = 0; field < 2 * DIRECTIONS; field++) {
        int q = field % DIRECTIONS;
        fill(fields + field * field_cells, field_cells, WEIGHT[q] * (1 + 3 * X[q] * INFLOW));
    }
    for (long i = 0; i < side; i++) {
        for (long j = 0; j < side; j++) {
            fields[2 * set_cells + (i + 1) * pitch + j + 1] = i % OBSTACLE_SPACING < 2 && j % OBSTACLE_SPACING < 2;
        }
    }
}

static void stream_and_collide(const double *restrict from, double *restrict to, const double *restrict solid, long n) {
    long p = n + 2, cells = p * p;
    for (long row = 1; row <= n; row++) {
        for (long c = row * p + 1; c <= row * p + n; c++) {
            double f[DIRECTIONS], density = 0;
            for (int q = 0; q < DIRECTIONS; q++) {
                f[q] = from[q * cells + c - Y[q] * p - X[q]];
                density += f[q];
            }
            double ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density;
            double uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density;
            double base = 1 - (ux * ux + uy * uy) * 1.5;
            for (int q = 0; q < DIRECTIONS; q++) {
                double along = ux * (3.0 * X[q]) + uy * (3.0 * Y[q]);
                double equilibrium = density * WEIGHT[q] * (base + along + along * along * 0.5);
                to[q * cells + c] = solid[c] == 1 ? f[OPPOSITE[q]] : f[q] + (equilibrium - f[q]) * RELAXATION;
            }
        }
    }
}

static void lattice_step(int64_t steps) {
    STEPS {
        trade_rows();
        stream_and_collide(fields + now, fields + set_cells - now, fields + 2 * set_cells, side);
        now = set_cells - now;
    }
}

/* Scattered entries of a vector, packed and sent as MPI programs for sparse matrices do it. */

static MPI_Comm neighbours = MPI_COMM_NULL;
static int ghost_count, *sent_indices;

static size_t ghosts_room(void) { return (size_t) bytes * (GHOST_SPACING + 1); }

static void prepare_ghosts(void *base) {
    (void) base;
    ghost_count = bytes / sizeof(double);
    sent_indices = realloc(sent_indices, ghost_count * sizeof *sent_indices);
    for (int i = 0; i < ghost_count; i++) sent_indices[i] = i * GHOST_SPACING + i * i % 7;
    if (neighbours == MPI_COMM_NULL) {
        int weight = 1;
        MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &next, &weight, 1, &next, &weight, MPI_INFO_NULL, 0,
                                       &neighbours);
    }
}

static void ghosts(int64_t steps) {
    double *values = buffer, *received = values + ghost_count * GHOST_SPACING, packed[ghost_count];
    int start = 0;
    STEPS {
        for (int g = 0; g < ghost_count; g++) packed[g] = values[sent_indices[g]];
        MPI_Neighbor_alltoallv(packed, &ghost_count, &start, MPI_DOUBLE, received, &ghost_count, &start, MPI_DOUBLE,
                               neighbours);
        for (int g = 0; g < ghost_count; g += 8) (void) ((volatile double *) received)[g];
    }
}
