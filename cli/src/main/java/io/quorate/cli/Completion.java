package io.quorate.cli;

import picocli.CommandLine;

@CommandLine.Command(
    name = "completion",
    description = "Print a script that completes commands and options in bash and zsh.",
    footer = "  quorate completion > ~/.quorate.bash && source ~/.quorate.bash")
final class Completion extends Action {
  @Override
  Exit run(Report report) {
    System.out.print(picocli.AutoComplete.bash("quorate", Main.commandLine()));
    return Exit.DONE;
  }
}
