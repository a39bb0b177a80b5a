package dev.oriel.junit;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Turns a {@link RankTest} into one run for each of its numbers of ranks. */
final class RankTestProvider implements TestTemplateInvocationContextProvider {
    private record Run(int ranks) implements TestTemplateInvocationContext {
        @Override
        public String getDisplayName(int index) {
            return ranks + (ranks == 1 ? " rank" : " ranks");
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(new RankTestRun(ranks));
        }
    }

    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getTestMethod(), RankTest.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        int[] counts = AnnotationSupport.findAnnotation(context.getTestMethod(), RankTest.class)
                .orElseThrow()
                .ranks();
        if (counts.length == 0) {
            throw new ExtensionConfigurationException("@RankTest needs at least one number of ranks");
        }
        return Arrays.stream(counts).mapToObj(Run::new);
    }
}
