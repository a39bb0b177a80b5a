package dev.oriel.affinity.internal;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.affinity.Topology.Cpu;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The kernel's way to write sets of CPUs and of nodes: {@code 0-3,8}. */
public final class CpuList {
    private static final Pattern RANGE = Pattern.compile("\\s*(\\d{1,4})\\s*(?:-\\s*(\\d{1,4})\\s*)?");

    private CpuList() {}

    /** Returns the numbers in the order written, repeats included. */
    static List<Integer> inOrder(String text) {
        List<Integer> numbers = new ArrayList<>();
        for (String part : text.split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            if (!range.matches()) {
                throw malformed(text);
            }
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (last < first) {
                throw malformed(text);
            }
            for (int number = first; number <= last; number++) {
                numbers.add(number);
            }
        }
        return numbers;
    }

    private static RmaException malformed(String text) {
        return new RmaException(
                ErrorClass.ARG,
                "The CPUs are given as \"" + text + "\", but must be compact, scatter or a list such as 0-3,8"
                        + " (rising ranges of numbers up to 9999)");
    }

    static BitSet parse(String text) {
        BitSet set = new BitSet();
        if (!text.isBlank()) {
            inOrder(text).forEach(set::set);
        }
        return set;
    }

    static BitSet of(Collection<Cpu> cpus) {
        BitSet set = new BitSet();
        cpus.forEach(cpu -> set.set(cpu.id()));
        return set;
    }

    public static String format(BitSet set) {
        StringJoiner text = new StringJoiner(",");
        int first = set.nextSetBit(0);
        while (first >= 0) {
            int end = set.nextClearBit(first);
            text.add(end - first == 1 ? Integer.toString(first) : first + "-" + (end - 1));
            first = set.nextSetBit(end);
        }
        return text.toString();
    }

    /** Returns {@code CPU 3} or {@code CPUs 0-3}. */
    public static String name(BitSet cpus) {
        return (cpus.cardinality() == 1 ? "CPU " : "CPUs ") + format(cpus);
    }
}
