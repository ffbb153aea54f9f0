package io.quorate.simulation.workload;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A promise of Quorate's that a run has seen broken. */
public final class Violation extends AssertionError {
  @FormatMethod
  public Violation(String format, @Nullable Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
  }

  @FormatMethod
  public static void unless(boolean holds, String format, @Nullable Object... arguments) {
    if (!holds) {
      throw new Violation(format, arguments);
    }
  }
}
