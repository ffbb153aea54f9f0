package io.quorate.cli;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
  private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");

  private static final CommandLine QUORATE = Main.commandLine();

  static Stream<CommandLine> commands() {
    return withSubcommands(QUORATE);
  }

  private static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
  }

  /** Each example must parse, and one must be of this very command. */
  @ParameterizedTest
  @MethodSource("commands")
  void hasExamplesThatItsParserTakes(CommandLine command) {
    String name = command.getCommandSpec().qualifiedName();
    List<String> examples =
        String.join("\n", command.getCommandSpec().usageMessage().footer())
            .replace("\\\n", " ")
            .lines()
            .map(String::strip)
            .filter(line -> line.startsWith("quorate "))
            .toList();
    assertThat(examples).anyMatch(example -> (example + " ").startsWith(name + " "));
    for (String example : examples) {
      List<String> words =
          WORD.matcher(example.replaceAll("\"\\$\\(.*?\\)\"", "X").replaceFirst(" > .*", ""))
              .results()
              .map(word -> word.group().replaceAll("^'|'$", ""))
              .skip(1)
              .toList();
      assertThat(QUORATE.parseArgs(words.toArray(String[]::new)).errors()).as(example).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("commands")
  void isInTheManualWithAllItsOptions(CommandLine command) throws IOException {
    String manual = Files.readString(Path.of("../docs/command-line.md"));
    assertThat(manual).contains(command.getCommandSpec().qualifiedName().replace("quorate ", "`"));
    command
        .getCommandSpec()
        .options()
        .forEach(
            option ->
                assertThat(manual)
                    .containsPattern("(?<![\\w-])" + option.longestName() + "(?![\\w-])"));
  }

  @Test
  void theManualNamesNoOptionThatIsGone() throws IOException {
    Set<String> known =
        commands()
            .flatMap(command -> command.getCommandSpec().options().stream())
            .flatMap(
                option ->
                    Stream.of(
                        option.longestName(),
                        option.negatable() ? option.longestName().replace("--", "--no-") : ""))
            .collect(toSet());
    assertThat(
            Pattern.compile("(?<![\\w-])--[a-z][a-z0-9-]*")
                .matcher(Files.readString(Path.of("../docs/command-line.md")))
                .results()
                .map(MatchResult::group))
        .isSubsetOf(known);
  }
}
