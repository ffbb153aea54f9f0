package io.quorate.cli;

import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import picocli.CommandLine;

@CommandLine.Command(
    name = "completion",
    description = "Print a script that completes commands and options in bash and zsh.",
    footer = "  quorate completion > ~/.quorate.bash && source ~/.quorate.bash")
final class CompletionCommand extends Action {
  @Override
  protected Exit run(Report report) {
    context().out().print(picocli.AutoComplete.bash("quorate", Main.commandLine()));
    return Exit.DONE;
  }
}
