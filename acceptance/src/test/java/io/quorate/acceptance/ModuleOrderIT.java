package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ModuleOrderIT {
  private static final List<String> ORDER =
      List.of(
          "protocol",
          "machine",
          "store",
          "evidence",
          "proxy",
          "judge",
          "monitor",
          "discovery",
          "abci-app",
          "operations",
          "gateway",
          "cli",
          "acceptance",
          "bench");

  @Test
  void aModuleUsesOnlyThoseAboveIt() throws IOException {
    List<String> modules = found("pom.xml", "<module>(.*)</module>");
    assertThat(ORDER).containsSubsequence(modules);
    for (String module : modules) {
      assertThat(found(module + "/pom.xml", "<artifactId>quorate-(.*)</artifactId>"))
          .as(module)
          .isSubsetOf(ORDER.subList(0, ORDER.indexOf(module) + 1));
    }
  }

  @Test
  void theClientLibraryBringsNoStoreAndNoServer() throws IOException {
    for (String module : List.of("protocol", "machine", "proxy")) {
      assertThat(found(module + "/pom.xml", "<artifactId>(.*)</artifactId>"))
          .as(module)
          .isNotEmpty()
          .doesNotContain("quorate-store", "rocksdbjni", "javalin", "sqlite-jdbc");
    }
  }

  private static List<String> found(String file, String pattern) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(User.CHECKOUT.resolve(file)))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
