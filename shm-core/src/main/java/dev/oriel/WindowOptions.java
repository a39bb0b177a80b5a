package dev.oriel;

import dev.oriel.internal.config.Names;
import dev.oriel.internal.window.WindowLayout;
import dev.oriel.internal.window.WindowSpec;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Options for creating a window, in place of MPI's info keys. Immutable: each {@code with} method returns a copy.
 * {@link Window#options()} says which are in effect.
 */
public final class WindowOptions {
    private enum Flag {
        NON_CONTIGUOUS,
        NO_LOCKS,
        SAME_SIZE,
        SAME_DISP_UNIT,
        RELAXED_ACCUMULATES,
        PREFAULT,
        HUGE_PAGES,
        UNIFIED_ONLY
    }

    private static final WindowOptions DEFAULTS = new WindowOptions("", 0, 1, List.of(), EnumSet.noneOf(Flag.class));

    private final String name;
    private final long schema;
    private final long alignment;
    private final List<Integer> nodes;
    private final Set<Flag> flags;

    private WindowOptions(String name, long schema, long alignment, List<Integer> nodes, Set<Flag> flags) {
        this.name = name;
        this.schema = schema;
        this.alignment = alignment;
        this.nodes = nodes;
        this.flags = flags;
    }

    /** Returns the options with no name, schema 0, and nothing switched on. */
    public static WindowOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Names the window, for tools, observers and restarted ranks. All ranks must agree.
     *
     * @throws RmaException of class {@code ARG} unless it is 1 to 72 bytes of UTF-8 without {@code /} or control
     *     characters
     */
    public WindowOptions withName(String text) {
        return new WindowOptions(Names.check("window", text), schema, alignment, nodes, flags);
    }

    /** Returns the name, or the empty string. */
    public String name() {
        return name;
    }

    /**
     * Sets a number of your choice that identifies the layout of the window's contents. Creating or opening the window
     * fails if ranks disagree on it.
     */
    public WindowOptions withSchema(long number) {
        return new WindowOptions(name, number, alignment, nodes, flags);
    }

    /** Returns the schema number. */
    public long schema() {
        return schema;
    }

    /**
     * Sets the least alignment of allocated parts, or of the first if they are contiguous: MPI's
     * {@code mpi_minimum_memory_alignment}. The largest alignment that any rank asks for applies, and it is never less
     * than a page.
     *
     * @throws RmaException of class {@code INFO} unless it is a power of two up to 1 GiB
     */
    public WindowOptions withAlignment(long bytes) {
        if (Long.bitCount(bytes) != 1 || bytes < 0 || bytes > WindowLayout.MAX_ALIGNMENT) {
            throw new RmaException(
                    ErrorClass.INFO,
                    "Alignment " + bytes + " is not a power of two up to " + WindowLayout.MAX_ALIGNMENT);
        }
        return new WindowOptions(name, schema, bytes, nodes, flags);
    }

    /** Returns the alignment in bytes. */
    public long alignment() {
        return alignment;
    }

    /**
     * Sets whether {@code allocateShared} may start each part on a page of its own: MPI's {@code
     * alloc_shared_noncontig}. It does if all ranks allow it.
     */
    public WindowOptions withNonContiguous(boolean on) {
        return with(Flag.NON_CONTIGUOUS, on);
    }

    /** Returns whether the parts may have gaps between them. */
    public boolean nonContiguous() {
        return flags.contains(Flag.NON_CONTIGUOUS);
    }

    /**
     * Promises that this rank will not lock the window: MPI's {@code no_locks}. Locking is then an error of class
     * {@code RMA_SYNC}.
     */
    public WindowOptions withNoLocks(boolean on) {
        return with(Flag.NO_LOCKS, on);
    }

    /** Returns whether locking is ruled out. */
    public boolean noLocks() {
        return flags.contains(Flag.NO_LOCKS);
    }

    /**
     * Promises that all parts have one size: MPI's {@code same_size}. Oriel ignores it, and {@link Window#options()}
     * reports it as false.
     */
    public WindowOptions withSameSize(boolean on) {
        return with(Flag.SAME_SIZE, on);
    }

    /** Returns whether equal sizes are promised. */
    public boolean sameSize() {
        return flags.contains(Flag.SAME_SIZE);
    }

    /**
     * Promises that all ranks have one unit: MPI's {@code same_disp_unit}. Oriel ignores it, and
     * {@link Window#options()} reports it as false.
     */
    public WindowOptions withSameDispUnit(boolean on) {
        return with(Flag.SAME_DISP_UNIT, on);
    }

    /** Returns whether equal units are promised. */
    public boolean sameDispUnit() {
        return flags.contains(Flag.SAME_DISP_UNIT);
    }

    /**
     * Allows accumulates to be reordered, or to be atomic only against those with the same operation: MPI's
     * {@code accumulate_ordering}, {@code accumulate_ops} and {@code mpi_accumulate_granularity}. Oriel always gives
     * the strongest guarantees, and {@link Window#options()} reports this option as false.
     */
    public WindowOptions withRelaxedAccumulates(boolean on) {
        return with(Flag.RELAXED_ACCUMULATES, on);
    }

    /** Returns whether accumulates may be weaker than usual. */
    public boolean relaxedAccumulates() {
        return flags.contains(Flag.RELAXED_ACCUMULATES);
    }

    /**
     * Sets whether this rank maps the pages of all parts at creation, so that no first access takes a page fault. It
     * needs Linux 5.14. If the kernel declines, that is no error, and {@link Window#options()} reports the option as
     * false.
     */
    public WindowOptions withPrefault(boolean on) {
        return with(Flag.PREFAULT, on);
    }

    /** Returns whether pages are mapped ahead of their use. */
    public boolean prefault() {
        return flags.contains(Flag.PREFAULT);
    }

    /**
     * Asks for an allocated window to lie in 2 MiB pages, to which its parts are then rounded up. It needs Linux 6.1
     * and free huge pages. If the kernel declines, that is no error, and {@link Window#options()} reports the option as
     * false.
     */
    public WindowOptions withHugePages(boolean on) {
        return with(Flag.HUGE_PAGES, on);
    }

    /** Returns whether the window lies in huge pages. */
    public boolean hugePages() {
        return flags.contains(Flag.HUGE_PAGES);
    }

    /**
     * Asks for the memory that this rank reserves to lie on one NUMA node, or to be spread over several, a page at a
     * time. That is its own part of an allocated window, and all parts of a named one that it creates. If a node is
     * full, the kernel uses another; if it denies the NUMA calls, the option has no effect. Naming a node that this
     * process cannot use makes the creation fail with class {@code ARG}.
     */
    public WindowOptions withNodes(int... numbers) {
        return new WindowOptions(
                name, schema, alignment, Arrays.stream(numbers).boxed().toList(), flags);
    }

    /**
     * Returns the requested nodes. On the options that {@link Window#options()} returns, and if any nodes were
     * requested, it returns the nodes that held this rank's part when the window was opened. If that part is empty,
     * they are the nodes of the first part.
     */
    public List<Integer> nodes() {
        return nodes;
    }

    /**
     * Sets whether {@code Window.create} refuses the {@linkplain MemoryModel#SEPARATE separate model}. If any rank sets
     * it, and any rank passes memory that the others cannot map, all ranks get an error of class {@code BUFFER}.
     */
    public WindowOptions withUnifiedOnly(boolean on) {
        return with(Flag.UNIFIED_ONLY, on);
    }

    /** Returns whether the separate model is refused. */
    public boolean unifiedOnly() {
        return flags.contains(Flag.UNIFIED_ONLY);
    }

    /** Returns all the settings, for messages. */
    @Override
    public String toString() {
        return "name \"" + name + "\", schema " + schema + ", alignment " + alignment + ", " + flags
                + (nodes.isEmpty() ? "" : ", nodes " + nodes);
    }

    private WindowOptions with(Flag flag, boolean on) {
        Set<Flag> changed = EnumSet.copyOf(flags);
        if (on) {
            changed.add(flag);
        } else {
            changed.remove(flag);
        }
        return new WindowOptions(name, schema, alignment, nodes, changed);
    }

    WindowSpec spec() {
        return new WindowSpec(name, schema, nonContiguous(), alignment, prefault(), hugePages(), unifiedOnly(), nodes);
    }

    WindowOptions inEffect(WindowSpec obtained) {
        return new WindowOptions(
                        obtained.name(), obtained.schema(), obtained.alignment(), obtained.nodes(), DEFAULTS.flags)
                .withNoLocks(noLocks())
                .withNonContiguous(obtained.nonContiguous())
                .withPrefault(obtained.prefault())
                .withHugePages(obtained.hugePages())
                .withUnifiedOnly(obtained.unifiedOnly());
    }
}
