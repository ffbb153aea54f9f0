package io.quorate.protocol.tx;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Statements that are applied all or not at all: {@code then} if every guard holds, else {@code
 * otherwise}.
 *
 * @param fuel the most work that the command may do, or {@link #AUTOMATIC}
 * @param requestId the caller's own name for it, or empty
 */
public record Command(
    List<Guard> guards,
    List<Statement> then,
    List<Statement> otherwise,
    long fuel,
    String requestId,
    CallTerms terms) {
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
    Limits.check("The request id", Bytes.utf8(requestId).size(), "bytes", Limits.REQUEST_ID_BYTES);
    if (fuel != AUTOMATIC && (fuel < Limits.LEAST_FUEL || fuel > Limits.TRANSACTION_FUEL)) {
      throw new InputException(
          "A command's fuel must be from %,d to %,d, not %,d.",
          Limits.LEAST_FUEL, Limits.TRANSACTION_FUEL, fuel);
    }
  }

  public Command(List<Guard> guards, List<Statement> then, List<Statement> otherwise, long fuel) {
    this(guards, then, otherwise, fuel, "", CallTerms.NONE);
  }

  public static Command of(Statement... statements) {
    return new Command(List.of(), List.of(statements), List.of(), AUTOMATIC);
  }

  /** Returns the statements of both branches. */
  public Stream<Statement> statements() {
    return otherwise.isEmpty() ? then.stream() : Stream.concat(then.stream(), otherwise.stream());
  }

  public Command withFuel(long limit) {
    return new Command(guards, then, otherwise, limit, requestId, terms);
  }

  public Command withRequestId(String id) {
    if (id.isEmpty()) {
      throw new InputException("The request id is empty.");
    }
    return new Command(guards, then, otherwise, fuel, id, terms);
  }

  public Command withTerms(CallTerms other) {
    return new Command(guards, then, otherwise, fuel, requestId, other);
  }

  /**
   * Returns the command as its caller asked for it: without the fuel and the hashes of code, which
   * a client may fill in anew for a repeat.
   */
  public Command asRequested() {
    return new Command(guards, then, otherwise, AUTOMATIC, requestId, terms.withoutCode());
  }

  /** Returns the first rules that can run it. */
  public Rules rules() {
    return statements()
        .map(Statement::rules)
        .reduce(
            terms.equals(CallTerms.NONE) ? Rules.V1 : Rules.V2,
            BinaryOperator.maxBy(Comparator.naturalOrder()));
  }

  /** Returns the statements that ran, with what each has to show. */
  public List<Map.Entry<Statement, Bytes>> shown(Outcome outcome) {
    List<Statement> ran =
        outcome.failure() != null ? List.of() : outcome.otherwise() ? otherwise : then;
    // Counted from the end, as a faulty quorum may have signed a list of another length.
    int extra = outcome.values().size() - ran.size();
    return IntStream.range(Math.max(0, -extra), ran.size())
        .mapToObj(i -> Map.entry(ran.get(i), ran.get(i).shown(outcome.values().get(i + extra))))
        .toList();
  }

  /**
   * Returns how many more admins had to approve when it ran, before all of it could take effect.
   */
  public long missingApprovals(Outcome outcome) {
    return shown(outcome).stream()
        .filter(ran -> ran.getKey() instanceof Statement.Admin)
        .mapToLong(ran -> Long.parseLong(ran.getValue().text()))
        .max()
        .orElse(0);
  }

  public Bytes encode() {
    return Bytes.of(CommandCodec.encode(this));
  }

  @Override
  public String toString() {
    String steps = then.isEmpty() ? "(nothing)" : join(then, "; ");
    String whole =
        guards.isEmpty()
            ? steps
            : "if "
                + join(guards, " and ")
                + " then "
                + steps
                + (otherwise.isEmpty() ? "" : " else " + join(otherwise, "; "));
    return whole
        + terms.lent().stream().map(prefix -> " --lend " + prefix.word()).collect(joining());
  }

  private static String join(List<?> parts, String separator) {
    return parts.stream().map(Object::toString).collect(joining(separator));
  }
}
