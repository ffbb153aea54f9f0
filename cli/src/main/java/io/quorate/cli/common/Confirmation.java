package io.quorate.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.protocol.InputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import picocli.CommandLine.Option;

/** The question before data is erased. A script is not asked, as nobody is there to answer. */
public final class Confirmation {
  @Option(
      names = {"-y", "--yes"},
      order = 20,
      description = "Do not ask first on a terminal.")
  boolean yes;

  /** Throws unless the person at the terminal, if there is one, agrees. */
  public void askBeforeErasing(String what, CommandContext context) {
    try {
      if (!yes && context.interactive().getAsBoolean()) {
        context.err().print("This erases " + what + " for good. Go on? [y/N] ");
        String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
          throw new InputException("Nothing was erased.");
        }
      }
    } catch (IOException e) {
      throw new InputException(
          "Cannot ask before erasing %s: %s. To go on unasked, add --yes.", what, e.getMessage());
    }
  }
}
