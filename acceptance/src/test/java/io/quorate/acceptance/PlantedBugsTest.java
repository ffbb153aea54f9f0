package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tells at once when a change to the product has left a planted bug without its place. */
class PlantedBugsTest {
  @ParameterizedTest
  @EnumSource(PlantedBug.class)
  void eachBugCanStillBePlanted(PlantedBug bug, @TempDir Path folder) throws IOException {
    assertThat(bug.plantIn(folder)).isNotEmptyFile();
  }
}
