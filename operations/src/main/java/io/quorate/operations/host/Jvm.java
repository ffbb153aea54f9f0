package io.quorate.operations.host;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs Quorate in another process, with the Java and the jar of this one. */
public final class Jvm {
  private Jvm() {}

  public static List<String> command(List<String> options, List<String> arguments) {
    return Stream.of(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()),
            options,
            List.of("-jar", jar()),
            arguments)
        .flatMap(List::stream)
        .toList();
  }

  public static ProcessBuilder server(String heap, List<String> arguments) {
    return new ProcessBuilder(
        command(
            List.of(
                "-Xmx" + heap,
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:-DontCompileHugeMethods"),
            arguments));
  }

  public static String jar() {
    try {
      return Path.of(Jvm.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .toString();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
