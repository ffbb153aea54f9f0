package io.quorate.cli.common;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a span of time as people write it. */
public final class Durations {
  private static final Pattern FORM =
      Pattern.compile("([0-9]{1,9}(?:\\.[0-9]{1,3})?) ?(ms|s|m|h|d|)");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "", 1_000L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private Durations() {}

  public static Duration parse(String text) {
    Matcher parts = FORM.matcher(text);
    Duration span =
        parts.matches()
            ? Duration.ofMillis(
                Math.round(
                    Double.parseDouble(parts.group(1))
                        * requireNonNull(MILLIS.get(parts.group(2)))))
            : Duration.ZERO;
    if (span.isZero() || span.compareTo(LONGEST) > 0) {
      throw new InputException(
          "A duration is a number above zero and a unit, as in 500ms, 5s, 2m, 12h or 14d, up to 100"
              + " years, not %s.",
          Printable.brief(text));
    }
    return span;
  }
}
