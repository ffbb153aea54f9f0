package io.quorate.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.proxy.Environment;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BlockScheduleTest {
  @Test
  void aBlockThatThisNodeIsRunningIsNotLate() {
    BlockSchedule schedule = new BlockSchedule(Duration.ofDays(1), Environment.SYSTEM.scheduler());
    schedule.blockBegan();
    assertThat(schedule.overdue()).isZero();
    schedule.committed(false);
    assertThat(schedule.overdue()).isBetween(Duration.ofDays(-1), Duration.ofHours(-23));
    schedule.admitted();
    assertThat(schedule.overdue()).isBetween(Duration.ZERO, Duration.ofHours(1));
  }
}
