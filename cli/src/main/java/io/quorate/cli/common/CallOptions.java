package io.quorate.cli.common;

import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The terms on which a command calls user functions. */
public final class CallOptions {
  @Option(
      names = "--lend",
      order = 15,
      paramLabel = "PREFIX",
      description =
          "Let the functions that it calls write at and beneath this key with your grants. Repeat"
              + " it for several.")
  List<String> lent = new ArrayList<>();

  @Option(
      names = "--code",
      order = 16,
      paramLabel = "NAME=HASH",
      description =
          "Call a function only if its name stands for this code (default: the code that this"
              + " profile last used).")
  List<String> code = new ArrayList<>();

  public Command applyTo(Command command) {
    return command.withTerms(CallTerms.parse(code, lent));
  }
}
