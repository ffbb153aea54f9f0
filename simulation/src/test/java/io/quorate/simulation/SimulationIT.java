package io.quorate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulationIT {
  private static final int FAULTS = 25;

  @TempDir private Path logs;

  /**
   * Each run has a JVM of its own, since the order of some collections differs from one to the
   * next.
   */
  @Test
  void theSameSeedGivesTheSameTraceAndAnotherSeedAnother()
      throws IOException, InterruptedException {
    String first = traceOf(1);
    assertThat(traceOf(1)).isEqualTo(first);
    assertThat(traceOf(2)).isNotEqualTo(first);
  }

  private String traceOf(int seed) throws IOException, InterruptedException {
    Process run =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dseed=" + seed,
                "-Dfaults=" + FAULTS,
                "-Dlogs=" + logs,
                "-cp",
                System.getProperty("java.class.path"),
                Simulation.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(run.getInputStream().readAllBytes(), UTF_8);
    assertThat(run.waitFor()).as(output).isZero();
    assertThat(output).containsPattern("\nFAULTS: [0-9]+\nTRACE: [0-9a-f]{64}\n$");
    return output.substring(output.indexOf("TRACE"));
  }
}
