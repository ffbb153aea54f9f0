package io.quorate.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** Writes commands for people to paste. */
final class Shell {
  private Shell() {}

  /** Returns how the user calls Quorate, which the launcher passes on. */
  static String quorate() {
    return System.getProperty("quorate.command", "quorate");
  }

  static String line(String program, List<String> arguments) {
    return Stream.concat(Stream.of(program), arguments.stream())
        .map(
            word ->
                word.matches("[A-Za-z0-9_./:=@+-]+")
                    ? word
                    : "'" + word.replace("'", "'\\''") + "'")
        .collect(joining(" "));
  }
}
