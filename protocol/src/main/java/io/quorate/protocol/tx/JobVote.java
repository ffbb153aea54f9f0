package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.wire.JobWire;

/**
 * A node's word for a job's outcome. It counts only if it {@linkplain #isSigned is signed}.
 *
 * @param definition the digest of all that decides the outcome, so that the vote cannot be held
 *     against a made-up job of the same number
 */
public record JobVote(
    PublicKey signer, long number, Hash definition, JobOutcome.Summary outcome, Bytes signature) {
  private static final Format FORMAT = new Format("QJV", 1, "vote on a job");

  public static JobVote sign(
      long number, Hash definition, JobOutcome.Summary outcome, SigningKey key) {
    JobVote unsigned = new JobVote(key.publicKey(), number, definition, outcome, Bytes.EMPTY);
    return new JobVote(key.publicKey(), number, definition, outcome, key.sign(unsigned.message()));
  }

  public static JobVote decode(JobWire.Vote wire) {
    return new JobVote(
        PublicKey.of(wire.getSigner()),
        wire.getNumber(),
        Hash.from(Bytes.of(wire.getDefinition())),
        new JobOutcome.Summary(Hash.from(Bytes.of(wire.getOutcome())), wire.getFuel()),
        Bytes.of(wire.getSignature()));
  }

  public boolean isSigned() {
    return signature.size() == PublicKey.SIGNATURE_SIZE && signer.signed(message(), signature);
  }

  public JobWire.Vote encode() {
    return JobWire.Vote.newBuilder()
        .setSigner(signer.toByteString())
        .setNumber(number)
        .setDefinition(definition.toByteString())
        .setOutcome(outcome.digest().toByteString())
        .setFuel(outcome.fuel())
        .setSignature(signature.toByteString())
        .build();
  }

  private Bytes message() {
    return FORMAT.prefix().append(Bytes.of(encode().toBuilder().clearSignature().build()));
  }
}
