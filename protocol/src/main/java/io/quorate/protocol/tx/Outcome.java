package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one command ended.
 *
 * @param command the digest of the encoded command
 * @param failure null if the command was applied; otherwise it changed nothing
 * @param otherwise whether a guard did not hold, so that the other branch ran
 * @param values what each statement yielded
 * @param firstHeight 0, or if the command repeated a request id, where it first ran
 * @param functions the user functions that it called
 * @param fuel what it used, if it called any, and otherwise 0
 * @param writes what those functions wrote, if it was applied under rules that record that
 */
public record Outcome(
    Hash command,
    @Nullable Failure failure,
    boolean otherwise,
    List<Bytes> values,
    long firstHeight,
    List<Called> functions,
    long fuel,
    Optional<List<Write>> writes) {
  /** A key that a function wrote or deleted, with the value that the command left there. */
  public record Write(KeyPath key, Optional<Bytes> value) {
    static Write decode(StateWire.Writes.Write wire) {
      return new Write(
          KeyPath.parse(wire.getKey()),
          wire.hasValue() ? Optional.of(Bytes.of(wire.getValue())) : Optional.empty());
    }

    StateWire.Writes.Write encode() {
      var wire = StateWire.Writes.Write.newBuilder().setKey(key.toString());
      value.map(Bytes::toByteString).ifPresent(wire::setValue);
      return wire.build();
    }
  }

  /** A function's name, and the hash of the module that it stood for. */
  public record Called(String name, Hash code) {
    static Called decode(StateWire.Called wire) {
      return new Called(wire.getName(), Hash.from(Bytes.of(wire.getCode())));
    }

    StateWire.Called encode() {
      return StateWire.Called.newBuilder().setName(name).setCode(code.toByteString()).build();
    }
  }

  public Outcome(Hash command, @Nullable Failure failure, boolean otherwise, List<Bytes> values) {
    this(command, failure, otherwise, values, 0, List.of(), 0, Optional.empty());
  }

  public Outcome {
    values = List.copyOf(values);
    functions = List.copyOf(functions);
  }

  public Outcome calling(List<Called> called, long used) {
    return called.isEmpty()
        ? this
        : new Outcome(command, failure, otherwise, values, firstHeight, called, used, writes);
  }

  public Outcome writing(List<Write> written) {
    return new Outcome(
        command,
        failure,
        otherwise,
        values,
        firstHeight,
        functions,
        fuel,
        Optional.of(List.copyOf(written)));
  }

  public Outcome repeatedBy(Hash repeat, long height) {
    return new Outcome(repeat, failure, otherwise, values, height, functions, fuel, writes);
  }

  /** Returns what the last statement yielded. */
  public Bytes value() {
    return values.isEmpty() ? Bytes.EMPTY : values.get(values.size() - 1);
  }

  /** Whether a condition did not hold and there was no other branch, so that nothing ran. */
  public boolean isSkipped() {
    return failure == null && otherwise && values.isEmpty();
  }

  public Bytes encode() {
    var wire =
        StateWire.Outcome.newBuilder()
            .setCommandHash(command.toByteString())
            .setOtherwise(otherwise)
            .setFirstHeight(firstHeight)
            .addAllValues(values.stream().map(Bytes::toByteString).toList());
    wire.setFuel(fuel);
    functions.forEach(called -> wire.addFunctions(called.encode()));
    writes.ifPresent(
        all ->
            wire.setWrites(
                StateWire.Writes.newBuilder()
                    .addAllWrites(all.stream().map(Write::encode).toList())));
    if (failure != null) {
      wire.setCode(failure.code()).setSubject(failure.subject()).setNumber(failure.number());
    }
    return Bytes.of(wire.build());
  }

  public static Outcome decode(Bytes bytes) {
    var wire = Messages.parse(StateWire.Outcome.parser(), bytes, "outcome");
    return new Outcome(
        Hash.from(Bytes.of(wire.getCommandHash())),
        wire.getCode() == 0
            ? null
            : new Failure(wire.getCode(), wire.getSubject(), wire.getNumber()),
        wire.getOtherwise(),
        wire.getValuesList().stream().map(Bytes::of).toList(),
        wire.getFirstHeight(),
        wire.getFunctionsList().stream().map(Called::decode).toList(),
        wire.getFuel(),
        wire.hasWrites()
            ? Optional.of(wire.getWrites().getWritesList().stream().map(Write::decode).toList())
            : Optional.empty());
  }
}
