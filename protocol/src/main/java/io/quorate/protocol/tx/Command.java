package io.quorate.protocol.tx;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import java.util.List;

/**
 * Statements that are applied all or not at all: {@code then} if every guard holds, else {@code
 * otherwise}.
 *
 * @param fuel the most work that the command may do, or {@link #AUTOMATIC}
 */
public record Command(
    List<Guard> guards, List<Statement> then, List<Statement> otherwise, long fuel) {
  /** Leaves the fuel to the client, which raises it after a proved shortage. */
  public static final long AUTOMATIC = 0;

  public Command {
    guards = List.copyOf(guards);
    then = List.copyOf(then);
    otherwise = List.copyOf(otherwise);
    Limits.check(
        "The command",
        (long) guards.size() + then.size() + otherwise.size(),
        "guards and statements",
        Limits.COMMAND_PARTS);
    if (fuel != AUTOMATIC && (fuel < Limits.LEAST_FUEL || fuel > Limits.TRANSACTION_FUEL)) {
      throw new InputException(
          "A command's fuel must be from %,d to %,d, not %,d.",
          Limits.LEAST_FUEL, Limits.TRANSACTION_FUEL, fuel);
    }
  }

  public static Command of(Statement... statements) {
    return new Command(List.of(), List.of(statements), List.of(), AUTOMATIC);
  }

  public Command withFuel(long limit) {
    return new Command(guards, then, otherwise, limit);
  }

  public Bytes encode() {
    return Bytes.of(CommandCodec.encode(this));
  }

  @Override
  public String toString() {
    String steps = then.isEmpty() ? "(nothing)" : join(then, "; ");
    return guards.isEmpty()
        ? steps
        : "if "
            + join(guards, " and ")
            + " then "
            + steps
            + (otherwise.isEmpty() ? "" : " else " + join(otherwise, "; "));
  }

  private static String join(List<?> parts, String separator) {
    return parts.stream().map(Object::toString).collect(joining(separator));
  }
}
