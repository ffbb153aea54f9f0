package io.quorate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
  private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");

  private static final CommandLine QUORATE = Main.commandLine();

  static Stream<CommandLine> commands() {
    return withSubcommands(QUORATE);
  }

  static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().distinct().flatMap(HelpTest::withSubcommands));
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

  /** With -Drewrite, it writes the page anew. */
  @Test
  void theReferenceIsWhatTheHelpSays() throws IOException {
    Path reference = Path.of("../docs/commands.md");
    String page = new CommandReference().page();
    if (Boolean.getBoolean("rewrite")) {
      Files.writeString(reference, page);
    }
    assertThat(reference).as("CONTRIBUTING.md says how to make it anew").hasContent(page);
  }

  @Test
  void theManualNamesNoOptionThatIsGone() throws IOException {
    assertThat(optionsIn(Files.readString(Path.of("../docs/command-line.md"))))
        .isNotEmpty()
        .isSubsetOf(optionsIn(new CommandReference().page()));
  }

  private static List<String> optionsIn(String page) {
    return Pattern.compile("(?<![\\w-])--[a-z][a-z0-9-]*")
        .matcher(page)
        .results()
        .map(MatchResult::group)
        .toList();
  }

  @Test
  void aNumberInAnotherFormIsExplained() {
    assertThatThrownBy(() -> QUORATE.parseArgs("put", "a=1", "--fuel", "1e9"))
        .hasMessageContaining("1e9 is not a whole number");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          gett a -> There is no command gett. Did you mean get?
          cluster stopp -> There is no command stopp. Did you mean stop?
          put a = open -> The argument open is one too many
          put a=1 --feul 5 -> Unknown option
          """)
  void aWordOutOfPlaceIsNamed(String line, String message) {
    assertThatThrownBy(() -> QUORATE.parseArgs(line.split(" ")))
        .isInstanceOfSatisfying(
            CommandLine.ParameterException.class,
            problem -> assertThat(UsageErrors.describe(problem)).startsWith(message));
  }

  @Test
  void theEverydayCommandsComeFirst() {
    assertThat(QUORATE.getUsageMessage())
        .containsSubsequence("Everyday work:", "put", "Running nodes:", "cluster");
  }
}
