import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.stencil.Field;
import dev.oriel.stencil.Stencil;

/** Loads the classes that most ranks need, for the class-data archive. */
void main() {
    try (var world = Communicator.world();
            var window = Window.allocate(world, Long.BYTES, Long.BYTES)) {
        window.fence();
        window.putLong(0, 0, world.allReduceLong(1, Op.SUM));
        window.fence();
        world.barrier();
        IO.println(window.fetchAndOpLong(0, 0, 1, Op.SUM));
        solve(world);
    }
}

/** Computes for long enough that the stencil loads the Vector API. */
void solve(Communicator world) {
    Stencil.Builder b = Stencil.builder();
    Field u = b.field();
    Stencil step = b.set(b.field(), u.at(0, 0).lt(0).choose(u.at(0, 1).add(1), u.at(1, 0).mul(2))).build();
    try (var halo = Halo.create(world, Grid.of(64, 64), ValueLayout.JAVA_DOUBLE)) {
        ShapedArray now = halo.newField();
        ShapedArray next = halo.newField();
        for (long end = System.nanoTime() + 200_000_000; System.nanoTime() < end; ) {
            halo.exchange(now);
            step.apply(halo.tile(0), now, next);
        }
    }
}
