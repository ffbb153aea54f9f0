package io.quorate.proxy.chain;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** A point in a chain's past, as a user names it. */
public sealed interface Moment {
  /** The end of a block. */
  record Height(long height) implements Moment {
    @Override
    public ReadConsistency consistency() {
      return ReadConsistency.at(height);
    }
  }

  /** A time, to the millisecond. */
  record Time(Instant time) implements Moment {
    private static final DateTimeFormatter FORMAT =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .parseLenient()
            .optionalStart()
            .appendOffset("+HH", "Z")
            .optionalEnd()
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    public Time {
      if (time.isBefore(Instant.EPOCH) || time.isAfter(Instant.parse("9999-01-01T00:00:00Z"))) {
        throw new InputException("No chain has a state at %s.", time);
      }
      time = time.truncatedTo(ChronoUnit.MILLIS);
    }

    /**
     * Reads ISO 8601 with an offset from UTC. Without one, it would name another moment in each
     * time zone.
     */
    public static Time parse(String typed) {
      String text = typed.strip().replaceFirst("^([0-9]{4}-[0-9]{2}-[0-9]{2}) ", "$1T");
      if (text.matches("[0-9]{4}-[0-9]{2}-[0-9]{2}")) {
        throw new InputException(
            "A date alone could mean its start or its end, in any time zone. For %1$s in UTC, write"
                + " %1$sT00:00:00Z for the start, or %1$sT23:59:59.999Z for the end.",
            text);
      }
      try {
        if (FORMAT.parseBest(text, OffsetDateTime::from, LocalDateTime::from)
            instanceof OffsetDateTime exact) {
          return new Time(exact.toInstant());
        }
      } catch (DateTimeParseException e) {
        throw new InputException(
            "A time is written like 2026-06-30T17:00:00Z or 2026-06-30T19:00+02:00, not %s.%s",
            Printable.brief(typed),
            text.matches(".*:[0-9.]+ [0-9:]+") ? " In a URL, a plus is written %2B." : "");
      }
      throw new InputException(
          "%1$s has no time zone. For UTC write %1$sZ, or add an offset such as +02:00.", text);
    }

    @Override
    public ReadConsistency consistency() {
      return ReadConsistency.at(this);
    }
  }

  /** Takes a whole number for a height, and anything else for a time. */
  static Moment parse(String text) {
    if (text.matches("[0-9]{1,2}:[0-9]+")) {
      throw new InputException(
          "%s is neither a height nor a whole time. Give a height without its shard, or a time such"
              + " as 2026-06-30T17:00:00Z.",
          text);
    }
    return text.matches("[0-9]{1,18}") ? new Height(Long.parseLong(text)) : Time.parse(text);
  }

  /** Returns the choice of the last state at or before it. */
  ReadConsistency consistency();
}
