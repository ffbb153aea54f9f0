package io.quorate.protocol.state;

import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;
import org.jspecify.annotations.Nullable;

/** Reads the records of the system's leaves. */
public final class SystemRecords {
  private SystemRecords() {}

  public static StateWire.Chain chainOf(Trie state) {
    return chain(state.find(SystemKeys.CHAIN));
  }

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

  public static ShardWire.Prepared prepared(Leaf leaf) {
    return Messages.parse(ShardWire.Prepared.parser(), leaf.record(), "prepare record");
  }

  public static ShardWire.Decision decision(Leaf leaf) {
    return Messages.parse(ShardWire.Decision.parser(), leaf.record(), "decision");
  }

  /** Checks the attachment of a prepare record. */
  public static ShardWire.Reading reading(Leaf leaf, Bytes attachment) {
    return attached(ShardWire.Reading.parser(), prepared(leaf).getAttachmentHash(), attachment);
  }

  /** Checks the attachment of a decision. */
  public static ShardWire.Effects effects(Leaf leaf, Bytes attachment) {
    return attached(ShardWire.Effects.parser(), decision(leaf).getAttachmentHash(), attachment);
  }

  public static Shard peer(Leaf leaf) {
    return Shard.decode(Messages.parse(ShardWire.Peer.parser(), leaf.record(), "shard record"));
  }

  public static Leaf peerLeaf(Shard shard) {
    return new Leaf(SystemKeys.peer(shard.number()), Bytes.of(shard.encode()));
  }

  public static long mapVersion(@Nullable Leaf leaf) {
    return Messages.parse(
            ShardWire.Map.parser(), leaf == null ? Bytes.EMPTY : leaf.record(), "map record")
        .getVersion();
  }

  private static <T> T attached(Parser<T> parser, ByteString hash, Bytes attachment) {
    if (!Hash.of(attachment).matches(hash)) {
      throw new VerificationException(
          Rule.ATTACHMENT, "The attachment is not the one that its record commits to.");
    }
    return Messages.parse(parser, attachment, "attachment");
  }
}
