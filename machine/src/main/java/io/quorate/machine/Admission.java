package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.wire.StateWire;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Decides whether a transaction may run, and whether it is worth a place in the mempool. */
public final class Admission {
  private Admission() {}

  /**
   * The mempool's check. It runs no command, and is no part of consensus, so it may be given the
   * time.
   */
  public static TxResult check(Trie state, Bytes bytes, Instant now, Decoder decoder) {
    StateWire.Chain chain = SystemRecords.chainOf(state);
    Decoder.Decoded decoded = decoder.decode(bytes).under(Rules.of(chain.getRules()));
    TxResult result =
        decoded.transaction() == null
            ? TxResult.malformed(decoded.fault())
            : check(state, chain, decoded.transaction(), now);
    if (result.code() != 0) {
      decoder.forget(bytes);
    }
    return result;
  }

  private static TxResult check(
      Trie state, StateWire.Chain chain, Transaction transaction, Instant now) {
    Overlay overlay = new Overlay(state);
    MeteredState view = new MeteredState(overlay, Meter.unlimited());
    Optional<Failure> objection =
        transaction instanceof ShardStep step
            ? new StepRun(step, chain, new Block(0, now, List.of()), overlay, new ChangeLog())
                .run(false)
            : alone(transaction, chain, view, now)
                .or(
                    () ->
                        transaction instanceof Envelope envelope
                            ? unwelcome(envelope, chain, state, view, now)
                            : Optional.empty());
    return objection
        .map(TxResult::refused)
        .orElseGet(() -> new TxResult(0, Bytes.EMPTY, transaction.fuel(), 0, ""));
  }

  /** As {@link #objection}, for a transaction that no step carries. */
  static Optional<Failure> alone(
      Transaction transaction, StateWire.Chain chain, MeteredState view, Instant time) {
    return transaction instanceof Envelope envelope && !envelope.holds().isEmpty()
        ? because(Code.NEEDS_STEPS)
        : objection(transaction, chain, view, time);
  }

  static Optional<Failure> objection(
      Transaction transaction, StateWire.Chain chain, MeteredState view, Instant time) {
    if (!(transaction instanceof Envelope envelope)) {
      return chain.getOpen() ? Optional.empty() : because(Code.UNSIGNED);
    }
    if (!envelope.chainId().equals(chain.getChainId())) {
      return because(Code.WRONG_CHAIN);
    }
    if (envelope.id().isExpiredAt(time)) {
      return because(Code.EXPIRED);
    }
    if (!envelope.isSigned()) {
      return because(Code.BAD_SIGNATURE);
    }
    return view.find(SystemKeys.record(envelope.id())) != null
        ? because(Code.REPEATED)
        : Optional.empty();
  }

  private static Optional<Failure> unwelcome(
      Envelope envelope, StateWire.Chain chain, Trie state, MeteredState view, Instant now) {
    if (envelope.id().expiresAt().isAfter(now.plusSeconds(Limits.LIFETIME_SECONDS))) {
      return Optional.of(Failure.of(Code.TOO_LONG_LIVED, "", Limits.LIFETIME_SECONDS));
    }
    return new Rights(view, chain, envelope.signer()).hasAny()
            || isValidatorsWordOnAJob(envelope, state)
            || Upgrade.scheduledIn(state)
                .filter(upgrade -> upgrade.isAnsweredBy(envelope, state))
                .isPresent()
        ? Optional.empty()
        : Optional.of(Failure.of(Code.NO_RIGHTS, envelope.signer().toString(), 0));
  }

  /** A validator needs no grant to vote on a job, or to say that one has expired. */
  private static boolean isValidatorsWordOnAJob(Envelope envelope, Trie state) {
    List<Statement> steps = envelope.commands().stream().flatMap(Command::statements).toList();
    return envelope.commands().size() == 1
        && envelope.commands().get(0).guards().isEmpty()
        && steps.size() == 1
        && (steps.get(0) instanceof JobStatement.Vote
            || steps.get(0) instanceof JobStatement.Cancel)
        && SystemRecords.power(state.find(SystemKeys.validator(envelope.signer()))).getPower() > 0;
  }

  private static Optional<Failure> because(Code code) {
    return Optional.of(Failure.of(code));
  }
}
