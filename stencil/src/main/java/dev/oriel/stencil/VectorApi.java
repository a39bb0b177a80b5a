package dev.oriel.stencil;

/** Finds the Vector API, which only generated code uses. Requiring its module would make every user's build warn. */
final class VectorApi {
    static final String PACKAGE = "jdk.incubator.vector";
    static final boolean IS_PRESENT = ModuleLayer.boot().findModule(PACKAGE).isPresent();

    private VectorApi() {}

    /** Returns the name of the species to use: the widest that the CPU has, but no longer than the shortest block. */
    static String species(boolean floats) {
        return preferredLanes(floats) > VectorKernels.LEAST_BLOCK ? "SPECIES_128" : "SPECIES_PREFERRED";
    }

    static int lanes(boolean floats) {
        return lanes(floats, species(floats));
    }

    private static int preferredLanes(boolean floats) {
        return lanes(floats, "SPECIES_PREFERRED");
    }

    private static int lanes(boolean floats, String species) {
        try {
            Class<?> vector = Class.forName(PACKAGE + (floats ? ".FloatVector" : ".DoubleVector"));
            VectorApi.class.getModule().addReads(vector.getModule());
            return (Integer) Class.forName(PACKAGE + ".VectorSpecies")
                    .getMethod("length")
                    .invoke(vector.getField(species).get(null));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The Vector API of this JDK is not the one that Oriel knows", e);
        }
    }
}
