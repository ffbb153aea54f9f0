package io.quorate.simulation.workload;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** A promise of Quorate's that a run has seen broken. */
public final class Violation extends AssertionError {
  @FormatMethod
  public Violation(String format, Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
  }

  @FormatMethod
  public static void unless(boolean holds, String format, Object... arguments) {
    if (!holds) {
      throw new Violation(format, arguments);
    }
  }
}
