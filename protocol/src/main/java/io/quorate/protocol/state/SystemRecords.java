package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.StateWire;
import org.jspecify.annotations.Nullable;

/** Reads the records of the system's leaves. */
public final class SystemRecords {
  private SystemRecords() {}

  public static StateWire.Chain chain(@Nullable Leaf leaf) {
    if (leaf == null) {
      throw new VerificationException(Rule.WELL_FORMED, "The state has no chain record.");
    }
    return Messages.parse(StateWire.Chain.parser(), leaf.record(), "chain record");
  }

  /** Returns the height in a bucket of removals, or 0 if it has no leaf. */
  public static long removal(@Nullable Leaf leaf) {
    return leaf == null
        ? 0
        : Messages.parse(StateWire.Removal.parser(), leaf.record(), "removal record").getHeight();
  }

  /** A key that never was a validator has no leaf. That reads as power 0. */
  public static StateWire.Power power(@Nullable Leaf leaf) {
    return Messages.parse(
        StateWire.Power.parser(), leaf == null ? Bytes.EMPTY : leaf.record(), "validator record");
  }

  public static StateWire.Request request(Leaf leaf) {
    return Messages.parse(StateWire.Request.parser(), leaf.record(), "request record");
  }

  /** Checks a request's attachment against its record. */
  public static Outcome firstOutcome(StateWire.Request request, Bytes attachment) {
    if (!Hash.of(attachment).matches(request.getOutcomeHash())) {
      throw new VerificationException(
          Rule.ATTACHMENT, "The outcome is not the one that the request's record commits to.");
    }
    return Outcome.decode(attachment);
  }

  /** A chain has no head record until its first transaction. That reads as one with height 0. */
  public static StateWire.Head head(@Nullable Leaf leaf) {
    return Messages.parse(
        StateWire.Head.parser(), leaf == null ? Bytes.EMPTY : leaf.record(), "head record");
  }
}
