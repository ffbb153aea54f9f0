package io.quorate.cli.common;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** Writes commands for people to paste. */
public final class Shell {
  private Shell() {}

  /** Returns how the user calls Quorate, which the launcher passes on. */
  public static String quorate() {
    return System.getProperty("quorate.command", "quorate");
  }

  public static String line(String program, List<String> arguments) {
    return Stream.concat(Stream.of(program), arguments.stream())
        .map(
            word ->
                word.matches("[A-Za-z0-9_./:=@+-]+")
                    ? word
                    : "'" + word.replace("'", "'\\''") + "'")
        .collect(joining(" "));
  }
}
