package io.quorate.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.proxy.profile.GenesisFile;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class RetentionTest {
  private static final long FREE = Long.MAX_VALUE;

  private Instant now = Instant.ofEpochSecond(1_800_000_000);
  private long height;
  private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
  private final Retention lastFifty = retention(50, 10, 5);

  @Test
  void itKeepsTheLastHeightsAndAllWithinTheEvidencesAge() {
    assertThat(run(lastFifty, 200)).isEqualTo(height - 49);
    assertThat(run(retention(10, 70, 5), 200)).isEqualTo(height - 70);
    assertThat(run(retention(10, 10, 90), 200)).isEqualTo(height - 90);
    assertThat(run(retention(Retention.ALL, 10, 5), 200)).isZero();
  }

  @Test
  void aBacklogGoesInBoundedSteps() {
    height = 1_000_000;
    assertThat(run(lastFifty, 7)).isEqualTo(Retention.STEP);
    assertThat(run(lastFifty, 1)).isEqualTo(2 * Retention.STEP);
  }

  @Test
  void aReaderKeepsItsHeightWhileItReadsButNotForEver() {
    long read = run(lastFifty, 200);
    lastFifty.lease(read, Retention.LEASE);
    assertThat(run(lastFifty, 29)).isEqualTo(read);
    assertThat(run(lastFifty, 2)).isEqualTo(height - 49);

    long first = lastFifty.mark();
    for (int minute = 1; minute <= 300; minute++) {
      lastFifty.lease(lastFifty.mark(), Duration.ofMinutes(2));
      long mark = run(lastFifty, 60);
      assertThat(mark)
          .isBetween(
              height - 49 - 2 * Retention.PATIENCE.toSeconds() - 120,
              minute <= 60 ? first : height);
    }
  }

  @Test
  void aDisputeOrAnUncopiedHandoverHoldsItForAsLongAsThatLasts() {
    lastFifty.dispute(OptionalLong.of(30));
    assertThat(run(lastFifty, 10_000)).isEqualTo(29);
    lastFifty.dispute(OptionalLong.empty());
    assertThat(lastFifty.after(++height, now, 0, 40)).isEqualTo(40);
    assertThat(run(lastFifty, 10)).isEqualTo(height - 49);
  }

  private Retention retention(long keep, long blocks, long seconds) {
    return new Retention(
        keep, new GenesisFile.EvidenceAge(blocks, Duration.ofSeconds(seconds)), clock);
  }

  /** Commits a block a second. */
  private long run(Retention retention, int blocks) {
    long mark = 0;
    for (int i = 0; i < blocks; i++) {
      now = now.plusSeconds(1);
      mark = retention.after(++height, now, 0, FREE);
    }
    return mark;
  }
}
