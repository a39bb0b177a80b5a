package dev.oriel.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "classpath", description = "Print the library's class path, for javac -cp and java -cp.")
final class ClasspathCommand implements Runnable {
    @Option(names = "--trace", description = "Add the jars that ORIEL_TRACE needs.")
    private boolean trace;

    @Override
    public void run() {
        System.out.println(trace ? Library.withTracing(Library.classPath()) : Library.classPath());
    }
}
