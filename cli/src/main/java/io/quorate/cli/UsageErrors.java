package io.quorate.cli;

import io.quorate.protocol.Printable;
import picocli.CommandLine;

/** Says what is wrong with a command line, where the parser would speak of indexes. */
final class UsageErrors {
  private UsageErrors() {}

  static String describe(CommandLine.ParameterException problem) {
    if (!(problem instanceof CommandLine.UnmatchedArgumentException unmatched)
        || unmatched.isUnknownOption()
        || unmatched.getUnmatched().isEmpty()) {
      return String.valueOf(problem.getMessage());
    }
    String word = Printable.brief(unmatched.getUnmatched().get(0));
    CommandLine.Model.CommandSpec command = problem.getCommandLine().getCommandSpec();
    if (command.subcommands().isEmpty() || !command.positionalParameters().isEmpty()) {
      return "The argument "
          + word
          + " is one too many, so nothing was done. If it belongs to the one before, put both in"
          + " one pair of quotes.";
    }
    return "There is no command "
        + word
        + "."
        + unmatched.getSuggestions().stream()
            .findFirst()
            .map(name -> " Did you mean " + name + "?")
            .orElse("");
  }
}
