package io.quorate.proxy.profile;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedProfileTest {
  @Test
  void aProfileThatIsCutShortIsNamedWithTheRemedy(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(folder.resolve("local.json"), "{\"version\": 1, \"nodes\": [\"loc");

    assertThatThrownBy(() -> Profile.read(file))
        .hasMessageContainingAll("local.json", "quorate trust --genesis");
  }
}
