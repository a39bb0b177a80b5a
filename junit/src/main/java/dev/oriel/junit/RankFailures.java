package dev.oriel.junit;

import dev.oriel.RankFailedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** The failures of one job's ranks. One failure usually causes the others, and that is the one to show. */
final class RankFailures {
    /** In the order in which they deserve to be shown. */
    private enum Kind {
        REAL,
        ASSUMPTION,
        ECHO
    }

    private record Failure(int rank, Throwable cause, long nanos) {
        Kind kind() {
            if (isEcho(cause)) {
                return Kind.ECHO;
            }
            return cause instanceof TestAbortedException ? Kind.ASSUMPTION : Kind.REAL;
        }
    }

    private final int size;
    private final List<Failure> failures = new ArrayList<>();

    RankFailures(int size) {
        this.size = size;
    }

    void add(int rank, Throwable cause, long nanos) {
        failures.add(new Failure(rank, cause, nanos));
    }

    /** Returns whether a failure only tells that another rank has failed or left. */
    static boolean isEcho(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable link = failure; link != null && seen.add(link); link = link.getCause()) {
            // An assertion about exceptions quotes the unexpected one in its message.
            if (link instanceof RankFailedException
                    || String.valueOf(link.getMessage()).contains(RankFailedException.class.getName() + ":")) {
                return true;
            }
        }
        return false;
    }

    boolean isEmpty() {
        return failures.isEmpty();
    }

    boolean areAllEchoes() {
        return failures.stream().allMatch(failure -> isEcho(failure.cause()));
    }

    /** Returns the earliest failure that matters, with the others suppressed. If that is an assumption, throws it. */
    AssertionError first() {
        failures.sort(Comparator.comparing(Failure::kind).thenComparingLong(Failure::nanos));
        if (failures.getFirst().cause() instanceof TestAbortedException assumption) {
            throw assumption;
        }
        AssertionError first = withRank(failures.getFirst());
        failures.stream().skip(1).map(this::withRank).forEach(first::addSuppressed);
        return first;
    }

    /** Keeps the expected and the actual value for the IDE's comparison, and the stack for its link to the line. */
    private AssertionError withRank(Failure failure) {
        Throwable cause = failure.cause();
        boolean speaksForItself = cause instanceof AssertionError && cause.getMessage() != null;
        String message =
                "rank " + failure.rank() + " of " + size + ": " + (speaksForItself ? cause.getMessage() : cause);
        AssertionError error = cause instanceof AssertionFailedError unequal && unequal.isExpectedDefined()
                ? new AssertionFailedError(message, unequal.getExpected(), unequal.getActual(), cause)
                : new AssertionFailedError(message, cause);
        error.setStackTrace(cause.getStackTrace());
        return error;
    }
}
