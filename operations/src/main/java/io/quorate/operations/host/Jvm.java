package io.quorate.operations.host;

import io.quorate.proxy.profile.Variables;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs Quorate in another process, with the Java and the jar of this one. */
public final class Jvm {
  private Jvm() {}

  public static List<String> command(List<String> options, List<String> arguments) {
    return Stream.of(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()),
            classArchive(),
            options,
            List.of("-jar", jar()),
            arguments)
        .flatMap(List::stream)
        .toList();
  }

  static ProcessBuilder server(String heap, Variables variables, List<String> arguments) {
    Stream<String> usual =
        Stream.of(
            "-Xmx" + heap,
            "-XX:+UseParallelGC",
            "-XX:+ExitOnOutOfMemoryError",
            // With less inlining, a new node spends far less of its first minute on compiling.
            "-XX:MaxInlineLevel=4",
            "-XX:FreqInlineSize=80",
            "-XX:InlineSmallCode=500",
            "-XX:-DontCompileHugeMethods");
    Stream<String> given =
        variables.get("QUORATE_JAVA_OPTIONS").stream()
            .flatMap(Pattern.compile("\\s+")::splitAsStream)
            .filter(option -> !option.isEmpty());

    return new ProcessBuilder(command(Stream.concat(usual, given).toList(), arguments));
  }

  /**
   * Returns the options by which the launcher keeps an archive of classes, from which a JVM starts
   * sooner.
   */
  private static List<String> classArchive() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(
            option ->
                option.matches("-XX:(SharedArchiveFile|DumpLoadedClassList)=.*|-Xlog:disable"))
        .toList();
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
