package io.quorate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
  static Stream<CommandLine> commands() {
    return withSubcommands(Main.commandLine());
  }

  private static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void hasAnExampleOfItself(CommandLine command) {
    assertThat(command.getUsageMessage(CommandLine.Help.Ansi.OFF))
        .containsPattern("(?s)\nExamples:\n.*  " + command.getCommandSpec().qualifiedName());
  }

  @ParameterizedTest
  @MethodSource("commands")
  void isInTheManualWithAllItsOptions(CommandLine command) throws IOException {
    String manual = Files.readString(Path.of("../docs/command-line.md"));
    assertThat(manual).contains(command.getCommandSpec().qualifiedName().replace("quorate ", "`"));
    command
        .getCommandSpec()
        .options()
        .forEach(option -> assertThat(manual).contains(option.longestName()));
  }
}
