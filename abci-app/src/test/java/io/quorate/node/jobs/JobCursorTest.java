package io.quorate.node.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobCursorTest {
  @Test
  void theFirstVersionOpensAndCountsOnlyForItsChain(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("jobs.json"), "{\"version\": 1, \"chain\": \"a\", \"done\": 7}");
    assertThat(List.of(new JobCursor(file, "a").read(), new JobCursor(file, "b").read()))
        .containsExactly(7L, 0L);
  }
}
