package io.quorate.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs other programs to their end. */
final class Programs {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private Programs() {}

  /** Returns what the program printed. */
  @CanIgnoreReturnValue
  static String run(Map<String, String> variables, Object... command) {
    var builder = new ProcessBuilder(Stream.of(command).map(Object::toString).toList());
    builder.environment().putAll(variables);
    try {
      Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
      String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(command[0] + " failed. " + printed);
      }
      return printed;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Runs a baseline that bench/run has built, and returns the first two figures of each line by its
   * name.
   */
  static Map<String, List<Double>> baseline(String name, Object... arguments) {
    return run(
            Map.of(),
            Stream.concat(Stream.of("bench/target/" + name), Stream.of(arguments)).toArray())
        .lines()
        .map(line -> List.of(line.split(" ", -1)))
        .collect(
            toMap(
                words -> words.get(0),
                words -> words.stream().skip(1).map(Double::valueOf).toList()));
  }
}
