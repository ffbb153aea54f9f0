package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.wire.JobWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a job's run ended, which is the same on every honest node.
 *
 * @param failure null if it gave a result
 * @param arguments the digest of each argument's value
 */
public record JobOutcome(@Nullable Failure failure, Bytes result, long fuel, List<Hash> arguments) {
  public JobOutcome {
    arguments = List.copyOf(arguments);
    Limits.check("The result", result.size(), "bytes", Limits.VALUE_BYTES);
  }

  public static JobOutcome decode(Bytes bytes) {
    return decode(Messages.parse(JobWire.Outcome.parser(), bytes, "job's outcome"));
  }

  static JobOutcome decode(JobWire.Outcome wire) {
    return new JobOutcome(
        wire.getCode() == 0
            ? null
            : new Failure(wire.getCode(), wire.getSubject(), wire.getNumber()),
        Bytes.of(wire.getResult()),
        wire.getFuel(),
        wire.getArgumentsList().stream().map(digest -> Hash.from(Bytes.of(digest))).toList());
  }

  public JobWire.Outcome encode() {
    var wire =
        JobWire.Outcome.newBuilder()
            .setResult(result.toByteString())
            .setFuel(fuel)
            .addAllArguments(arguments.stream().map(Hash::toByteString).toList());
    if (failure != null) {
      wire.setCode(failure.code()).setSubject(failure.subject()).setNumber(failure.number());
    }
    return wire.build();
  }

  public Summary summary() {
    return new Summary(Hash.of(Bytes.of(encode())), fuel);
  }

  /** What a vote says of an outcome. */
  public record Summary(Hash digest, long fuel) {}
}
