package io.quorate.machine.wasm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/**
 * Why a module cannot be deployed. The words are stored in an outcome, so they are part of the
 * rules.
 */
public final class Refusal extends RuntimeException {
  private static final String TOO_LARGE = "a function is too large or too tangled to compile";

  private final String reason;

  @FormatMethod
  Refusal(String format, Object... facts) {
    super(null, null, false, false);
    this.reason = String.format(Locale.ROOT, format, facts);
  }

  static Refusal tooLarge() {
    return new Refusal(TOO_LARGE);
  }

  /** Whether only the compiler's limits stand in the module's way. */
  public boolean isTooLarge() {
    return reason.equals(TOO_LARGE);
  }

  static Refusal malformed(String why) {
    return new Refusal("it is malformed: %s", why);
  }

  static Refusal feature(String name) {
    return new Refusal("it uses %s, which functions may not", name);
  }

  @CanIgnoreReturnValue
  static int within(long count, String what, int limit) {
    if (count > limit) {
      throw new Refusal("it has %,d %s, and the limit is %,d", count, what, limit);
    }
    return (int) count;
  }

  @Override
  public String getMessage() {
    return reason;
  }
}
