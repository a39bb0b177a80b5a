package dev.oriel.examples.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Asks the kernel for this process's proportional set size (PSS), in {@code /proc/self/smaps}. A page that n processes
 * have touched counts 1/n in each, so the sum over the ranks is what the job really costs. The resident size would
 * count it n times.
 */
final class ProportionalSetSize {
    private static final Pattern MAPPING = Pattern.compile("(\\p{XDigit}+)-(\\p{XDigit}+) .*");
    private static final Pattern PSS = Pattern.compile("Pss: +(\\d+) kB");

    private ProportionalSetSize() {}

    /** Returns the bytes of the whole process. */
    static long ofProcess() throws IOException {
        return between(0, Long.MAX_VALUE);
    }

    /** Returns the bytes of the mappings in which the segment lies. */
    static long of(MemorySegment segment) throws IOException {
        return between(segment.address(), segment.address() + segment.byteSize());
    }

    private static long between(long start, long end) throws IOException {
        long bytes = 0;
        boolean overlaps = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"), StandardCharsets.ISO_8859_1)) {
            Matcher mapping = MAPPING.matcher(line);
            Matcher pss = PSS.matcher(line);
            if (mapping.matches()) {
                overlaps = Long.parseUnsignedLong(mapping.group(1), 16) < end
                        && Long.parseUnsignedLong(mapping.group(2), 16) > start;
            } else if (overlaps && pss.matches()) {
                bytes += Long.parseLong(pss.group(1)) * 1024;
            }
        }
        return bytes;
    }
}
