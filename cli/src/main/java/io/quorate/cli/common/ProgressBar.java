package io.quorate.cli.common;

import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Progress;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;

/** Shows a bulk job on standard error: a bar on a terminal, and otherwise a line now and then. */
public final class ProgressBar implements Progress, AutoCloseable {
  private static final int WIDTH = 30;

  // On JDK 22 to 24 there is always a console, and a log then gets the bar's carriage returns.
  @SuppressWarnings("SystemConsoleNull")
  private final boolean terminal = System.console() != null;

  private Deadline next = Environment.SYSTEM.deadline(Duration.ofMillis(500));
  private boolean drawn;
  private final PrintStream err;

  public ProgressBar(PrintStream err) {
    this.err = err;
  }

  @Override
  public void at(long rows, long total) {
    if (total > 0 && (next.hasPassed() || (drawn && rows == total))) {
      next = Environment.SYSTEM.deadline(terminal ? Duration.ofMillis(100) : Duration.ofSeconds(5));
      drawn = true;
      int filled = (int) (WIDTH * Math.min(rows, total) / total);
      err.printf(
          Locale.ROOT,
          "[%s%s] %3d%% %,d of %,d rows%s",
          "#".repeat(filled),
          ".".repeat(WIDTH - filled),
          100 * rows / total,
          rows,
          total,
          terminal ? "\r" : "\n");
    }
  }

  @Override
  public void close() {
    if (drawn && terminal) {
      err.println();
    }
  }
}
