package dev.oriel.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method on every rank of a new job, each rank in a process of its own.
 *
 * {@snippet :
 * @RankTest(ranks = {2, 3})
 * void sums(Communicator world) {
 *     assertEquals(world.size(), world.allReduceLong(1, Op.SUM));
 * }
 * }
 *
 * <p>Each rank makes an instance of the test class and runs its {@code @BeforeEach} methods, the test and its
 * {@code @AfterEach} methods. These may take the job's {@link dev.oriel.Communicator}, a {@code TestInfo}, and a {@code
 * Path}: the test's private directory, which is the ranks' {@code ORIEL_DIR}. An instance field that is a
 * {@code @TempDir} gets that directory too, and one that is {@code @AutoClose} is closed. {@code @BeforeAll} methods
 * and other extensions run in the test's own JVM, so the ranks do not see the fields that they set.
 *
 * <p>Later tests reuse the JVMs, with whatever a test has left in static fields and daemon threads. System
 * properties are reset. A JVM is replaced if the test leaves another thread, a process or an open job in it.
 *
 * <p>The test fails with the first failure of a rank that does not merely follow from another's. The deadline is
 * JUnit's {@code @Timeout}, or 60 seconds without one; past it, the failure says which rank waits for which.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@ExtendWith(RankTestProvider.class)
public @interface RankTest {
    /** Returns the number of ranks, from 1 to 256. The test runs once for each number. */
    int[] ranks();
}
