package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the pages that are tours, and holds each command to the output printed under it. */
class WalkthroughIT {
  private static final Pattern STEP =
      Pattern.compile("^\\$ (.*)\n((?:(?!\\$ |```).*\n)*)", Pattern.MULTILINE);

  @ParameterizedTest
  @ValueSource(strings = {"walkthrough", "first-function"})
  void everyStepPrintsWhatThePageSays(String name) throws IOException {
    try (TestCluster cluster = new TestCluster(name)) {
      String page =
          Pattern.compile("\\b26([0-4](?:57|80))\\b")
              .matcher(Files.readString(User.CHECKOUT.resolve("docs/" + name + ".md")))
              .replaceAll(
                  port -> Integer.toString(cluster.basePort + Integer.parseInt(port.group(1))));
      List<java.util.regex.MatchResult> steps = STEP.matcher(page).results().toList();
      assertThat(steps).hasSizeGreaterThan(10);
      for (var step : steps) {
        Output output = cluster.user.shell(step.group(1).replace("/tmp/", "\"$QUORATE_HOME\"/"));
        assertThat(output.out().strip() + "\n").as("%s", output).matches(pattern(step.group(2)));
        assertThat(output.exit() != 0).as("%s", output).isEqualTo(step.group(2).contains("BAD :"));
      }
    }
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
