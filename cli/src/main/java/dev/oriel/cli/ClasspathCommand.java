package dev.oriel.cli;

import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Print the library's class path, for javac -cp and java -cp.")
final class ClasspathCommand implements Runnable {
    @Override
    public void run() {
        System.out.println(Library.classPath());
    }
}
