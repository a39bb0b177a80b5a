import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;

/** Loads the classes that most ranks need, for the class-data archive. */
void main() {
    try (var world = Communicator.world();
            var window = Window.allocate(world, Long.BYTES, Long.BYTES)) {
        window.fence();
        window.putLong(0, 0, world.allReduceLong(1, Op.SUM));
        window.fence();
        world.barrier();
        IO.println(window.fetchAndOpLong(0, 0, 1, Op.SUM));
    }
}
