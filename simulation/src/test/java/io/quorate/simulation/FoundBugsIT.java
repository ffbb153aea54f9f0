package io.quorate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The seeds under which the simulation has found a bug in the product. */
class FoundBugsIT {
  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "45, an interrupted repair never told the other shards of the new chain",
    "163, a shard refused proofs once another had changed its validators and changed them back",
    "172, a state that is fetched on demand could not be written where it had not been read",
  })
  void theSeedPasses(long seed, String bug, @TempDir Path logs) {
    assertThat(Round.run(seed, Simulation.FAULTS_PER_ROUND, logs).answers()).as(bug).isPositive();
  }
}
