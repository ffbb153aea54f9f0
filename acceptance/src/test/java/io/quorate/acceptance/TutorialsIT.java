package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the tutorials, and holds each command to the output printed under it. */
class TutorialsIT {
  private static final Pattern STEP =
      Pattern.compile("^\\$ (.*)\n((?:(?!\\$ |```).*\n)*)", Pattern.MULTILINE);

  @ParameterizedTest
  @ValueSource(strings = {"first-cluster", "shared-ledger", "long-computation", "dispute"})
  void everyStepPrintsWhatThePageSays(String name) throws IOException {
    try (TestCluster cluster = new TestCluster(name)) {
      String page =
          Pattern.compile("\\b26([0-4](?:57|80))\\b")
              .matcher(Files.readString(User.CHECKOUT.resolve("docs/tutorials/" + name + ".md")))
              .replaceAll(
                  port -> Integer.toString(cluster.basePort + Integer.parseInt(port.group(1))));
      List<java.util.regex.MatchResult> steps = STEP.matcher(page).results().toList();
      assertThat(steps).hasSizeGreaterThan(8);
      for (var step : steps) {
        Output output =
            cluster.user.shell(
                "PATH=$PWD:$PATH; "
                    + step.group(1)
                        .replace("/tmp/", "\"$QUORATE_HOME\"/")
                        .replace("~/.quorate", "\"$QUORATE_HOME\""));
        assertThat(output.out().isEmpty() ? "" : output.out().strip() + "\n")
            .as("%s", output)
            .matches(pattern(step.group(2)));
        assertThat(output.exit() != 0).as("%s", output).isEqualTo(step.group(2).contains("BAD :"));
      }
    }
  }

  @Test
  void theReadmesExampleIsPartOfATutorial() throws IOException {
    assertThat(
            STEP.matcher(Files.readString(User.CHECKOUT.resolve("README.md")))
                .results()
                .map(step -> "$ " + step.group(1).replace("./quorate", "quorate")))
        .isNotEmpty()
        .allSatisfy(
            step ->
                assertThat(User.CHECKOUT.resolve("docs/tutorials/long-computation.md"))
                    .content()
                    .contains(step));
  }

  /** Three dots stand for any text, and a height for any other. */
  private static String pattern(String shown) {
    return shown
        .lines()
        .map(
            line ->
                line.equals("...")
                    ? "(?s:.*)"
                    : Stream.of(
                            line.replaceFirst("^HEIGHT: [0-9]+$", "HEIGHT: ...")
                                .split("\\.\\.\\.", -1))
                        .map(Pattern::quote)
                        .collect(joining(".*", "", "\n")))
        .collect(joining());
  }
}
