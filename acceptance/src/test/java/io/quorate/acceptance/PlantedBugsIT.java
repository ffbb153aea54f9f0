package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.simulation.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests the simulation itself: it must find each planted bug, and name the promise that broke. */
@Tag("long")
class PlantedBugsIT {
  private static final int MOST_FAULTS = 10_000;

  @ParameterizedTest
  @EnumSource(PlantedBug.class)
  void theSimulationFinds(PlantedBug bug, @TempDir Path folder)
      throws IOException, InterruptedException {
    String product = System.getProperty("java.class.path");
    assertThat(
            javax.tools.ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    product,
                    "-d",
                    folder.toString(),
                    bug.plantIn(folder).toString()))
        .isZero();

    Path log = folder.resolve("output");
    Process simulation =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-Dseed=" + Long.getLong("seed", 1),
                "-Dfaults=" + MOST_FAULTS,
                "-Dlogs=" + folder.resolve("logs"),
                "-cp",
                folder + java.io.File.pathSeparator + product,
                Simulation.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(simulation.waitFor()).as("the simulation's exit code").isOne();
    } finally {
      simulation.destroyForcibly();
    }
    String finding =
        Files.readAllLines(log).stream()
            .filter(line -> line.startsWith("BAD"))
            .findFirst()
            .orElseThrow();
    System.out.println(bug + ": " + finding);
    assertThat(finding).containsPattern(bug.symptom());
  }
}
