package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.CommandCodec;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.JobWire;
import io.quorate.protocol.wire.TxWire;
import java.time.Instant;
import java.util.Optional;

/**
 * All that decides a job's outcome, and what becomes of that. It never changes.
 *
 * @param number its place among the chain's jobs, from 1
 * @param id that of the command that submitted it
 * @param call the digest of the encoded call
 * @param inputHeight the block after which it reads the state. The next one submitted it
 * @param time that of the block that submitted it
 * @param out the key for its result, if it is to be stored
 */
public record JobDefinition(
    String chainId,
    long number,
    CommandId id,
    PublicKey signer,
    Outcome.Called function,
    Hash call,
    long inputHeight,
    Hash inputRoot,
    Instant time,
    Instant deadline,
    long fuel,
    Optional<KeyPath> out) {

  public static JobDefinition decode(JobWire.Definition wire) {
    return new JobDefinition(
        wire.getChainId(),
        wire.getNumber(),
        CommandId.parse(wire.getId()),
        PublicKey.of(wire.getSigner()),
        new Outcome.Called(wire.getFunction(), Hash.from(Bytes.of(wire.getCode()))),
        Hash.from(Bytes.of(wire.getCall())),
        wire.getInputHeight(),
        Hash.from(Bytes.of(wire.getInputRoot())),
        Instant.ofEpochMilli(wire.getTime()),
        Instant.ofEpochMilli(wire.getDeadline()),
        wire.getFuel(),
        Optional.of(wire.getOut()).filter(key -> !key.isEmpty()).map(KeyPath::parse));
  }

  public JobWire.Definition encode() {
    return JobWire.Definition.newBuilder()
        .setChainId(chainId)
        .setNumber(number)
        .setId(id.toString())
        .setSigner(signer.toByteString())
        .setFunction(function.name())
        .setCode(function.code().toByteString())
        .setCall(call.toByteString())
        .setInputHeight(inputHeight)
        .setInputRoot(inputRoot.toByteString())
        .setTime(time.toEpochMilli())
        .setDeadline(deadline.toEpochMilli())
        .setFuel(fuel)
        .setOut(out.map(KeyPath::toString).orElse(""))
        .build();
  }

  /** Returns what votes call it by. */
  public Hash digest() {
    return Hash.of(Bytes.of(encode()));
  }

  /** Decodes its call, and refuses any other. */
  public Expression.Call call(Bytes encoded) {
    if (!Hash.of(encoded).equals(call)) {
      throw new VerificationException(
          Rule.ATTACHMENT, "The call is not the one that the job's record commits to.");
    }
    return CommandCodec.call(Messages.parse(TxWire.Expression.parser(), encoded, "job's call"));
  }

  /**
   * Whether it is too late for an outcome. So it is on a chain that took over in a recovery, which
   * lacks the job's input.
   */
  public boolean isOverdue(String chain, Instant now) {
    return !chain.equals(chainId) || now.isAfter(deadline);
  }
}
