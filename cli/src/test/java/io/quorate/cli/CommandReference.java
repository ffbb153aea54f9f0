package io.quorate.cli;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes docs/commands.md from the commands' own help. */
final class CommandReference {
  /** An option that so many commands have is explained once. */
  private static final int SHARED_BY = 8;

  private static final String TABLE = "| Argument | Meaning |\n|---|---|\n";

  private final CommandLine quorate = Main.commandLine();
  private final Map<String, Long> uses =
      HelpTest.withSubcommands(quorate)
          .flatMap(CommandReference::arguments)
          .collect(groupingBy(CommandReference::row, LinkedHashMap::new, counting()));

  String page() {
    StringBuilder page =
        new StringBuilder(
            """
            # Commands

            This page lists every command with its arguments and examples. It is made from the commands' own help, which you can also read in a terminal:

            ```sh
            quorate put --help
            ```

            [The command line](command-line.md) explains the output, the exit codes and the environment variables. A DURATION is written like `500ms`, `10s`, `2m`, `12h` or `14d`.

            """);
    for (Main.Task task : Main.TASKS) {
      page.append("- **" + task.heading() + ":** ")
          .append(
              task.commands().stream()
                  .map(Main::nameOf)
                  .map(name -> "[`" + name + "`](#" + name + ")")
                  .collect(joining(", ", "", "\n")));
    }
    page.append("\n## Shared options\n\nEach command below names those of these that it takes.\n\n")
        .append(TABLE);
    uses.keySet().stream().filter(this::isShared).forEach(page::append);
    for (Main.Task task : Main.TASKS) {
      page.append("\n## " + task.heading() + "\n");
      task.commands().stream()
          .map(Main::nameOf)
          .map(quorate.getSubcommands()::get)
          .flatMap(HelpTest::withSubcommands)
          .map(this::section)
          .forEach(page::append);
    }
    return page.toString();
  }

  private String section(CommandLine command) {
    var spec = command.getCommandSpec();
    String own =
        arguments(command)
            .map(CommandReference::row)
            .filter(row -> !isShared(row))
            .collect(joining());
    String shared =
        arguments(command)
            .filter(argument -> isShared(row(argument)))
            .map(argument -> "`" + label(argument).split("[ ,]", -1)[0] + "`")
            .collect(joining(", "));
    return "\n### "
        + spec.qualifiedName().replace("quorate ", "")
        + "\n\n"
        + escaped(String.join(" ", spec.usageMessage().description()))
        + "\n\n```sh\n"
        + String.join("\n", spec.usageMessage().footer()).stripIndent()
        + "\n```\n"
        + (own.isEmpty() ? "" : "\n" + TABLE + own)
        + (shared.isEmpty() ? "" : "\nIt also takes " + shared + ".\n");
  }

  private boolean isShared(String row) {
    return row.startsWith("| `--") && uses.get(row) >= SHARED_BY;
  }

  private static Stream<ArgSpec> arguments(CommandLine command) {
    var spec = command.getCommandSpec();
    return Stream.of(
            spec.positionalParameters(),
            spec.options().stream().filter(option -> !option.usageHelp()).toList())
        .<ArgSpec>flatMap(List::stream)
        .filter(argument -> !argument.hidden());
  }

  private static String row(ArgSpec argument) {
    return "| `"
        + label(argument)
        + "` | "
        + escaped(String.join(" ", argument.description()))
        + " |\n";
  }

  private static String label(ArgSpec argument) {
    return argument instanceof OptionSpec option
        ? String.join(", ", option.names())
            + (option.negatable() ? ", " + option.longestName().replace("--", "--no-") : "")
            + (option.arity().max() > 0 ? " " + option.paramLabel() : "")
        : argument.paramLabel();
  }

  private static String escaped(String text) {
    return text.replaceAll("[|<*]", "\\\\$0");
  }
}
