package io.quorate.cli.jobs;

import io.quorate.cli.common.Durations;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that bounds the wait for a job. */
final class WaitOption {
  @Option(
      names = "--wait",
      order = 10,
      paramLabel = "DURATION",
      description =
          "Stop waiting after this long, with exit code 6. The job goes on (default: wait until it"
              + " ends).")
  @Nullable String time;

  Duration most() {
    return time == null ? Scheduler.FOR_EVER : Durations.parse(time);
  }
}
