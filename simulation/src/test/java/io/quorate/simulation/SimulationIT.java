package io.quorate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulationIT {
  private static final int FAULTS = 25;

  @TempDir private Path logs;

  @Test
  void theSameSeedGivesTheSameTraceAndAnotherSeedAnother() {
    Round.Result first = Round.run(1, FAULTS, logs);
    assertThat(first.answers()).isPositive();
    assertThat(Round.run(1, FAULTS, logs)).isEqualTo(first);
    assertThat(Round.run(2, FAULTS, logs).trace()).isNotEqualTo(first.trace());
  }
}
