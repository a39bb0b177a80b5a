package dev.oriel.ipc;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import dev.oriel.Communicator;
import dev.oriel.testing.Suite;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs Guava's suite for the contract of {@code ConcurrentMap}. */
class MapViewTest {
    @AutoClose
    private final Communicator comm = Communicator.open(Suite.newJobName(), 0, 1);

    @TestFactory
    Stream<DynamicTest> theViewIsAConcurrentMap() {
        Map<String, String> view = SharedMap.open(comm, "view").asMap(Codec.STRING, Codec.STRING);
        TestStringMapGenerator generator = new TestStringMapGenerator() {
            @Override
            protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                view.clear();
                for (Map.Entry<String, String> entry : entries) {
                    view.put(entry.getKey(), entry.getValue());
                }
                return view;
            }
        };
        return casesOf(ConcurrentMapTestSuiteBuilder.using(generator)
                .named("asMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE, CollectionFeature.SUPPORTS_ITERATOR_REMOVE, CollectionSize.ANY)
                .createTestSuite());
    }

    private static Stream<DynamicTest> casesOf(TestSuite suite) {
        return Collections.list(suite.tests()).stream()
                .flatMap(test -> test instanceof TestCase one
                        ? Stream.of(DynamicTest.dynamicTest(one.getName(), one::runBare))
                        : casesOf((TestSuite) test));
    }
}
