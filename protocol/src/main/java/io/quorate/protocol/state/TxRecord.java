package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import java.time.Instant;
import java.util.List;

/** What the state keeps of an envelope that ran: an outcome for each of its commands. */
public record TxRecord(long height, Instant time, PublicKey signer, List<Outcome> outcomes) {
  public TxRecord {
    outcomes = List.copyOf(outcomes);
  }

  public Outcome outcome(CommandId id) {
    if (id.index() >= outcomes.size()) {
      throw new InputException("That envelope has only %d command(s).", outcomes.size());
    }
    return outcomes.get(id.index());
  }

  public Leaf toLeaf(TxId id) {
    List<Bytes> encoded = outcomes.stream().map(Outcome::encode).toList();
    var record =
        StateWire.TxRecord.newBuilder()
            .setHeight(height)
            .setTime(time.toEpochMilli())
            .setSigner(signer.toByteString())
            .setOutcomes(Merkle.root(encoded).toByteString())
            .setCommands(encoded.size())
            .build();
    var attachment =
        StateWire.Outcomes.newBuilder()
            .addAllOutcomes(encoded.stream().map(Bytes::toByteString).toList())
            .build();
    return new Leaf(SystemKeys.record(id), Bytes.of(record), Attachment.of(Bytes.of(attachment)));
  }

  /** Reads a record's leaf, and checks the attachment against it. */
  public static TxRecord read(Leaf leaf, Bytes attachment) {
    var record = Messages.parse(StateWire.TxRecord.parser(), leaf.record(), "transaction record");
    List<Bytes> encoded =
        Messages.parse(StateWire.Outcomes.parser(), attachment, "list of outcomes")
            .getOutcomesList()
            .stream()
            .map(Bytes::of)
            .toList();
    if (!Merkle.root(encoded).matches(record.getOutcomes())) {
      throw new VerificationException(
          Rule.ATTACHMENT, "The outcomes are not those that the transaction's record commits to.");
    }
    return new TxRecord(
        record.getHeight(),
        Instant.ofEpochMilli(record.getTime()),
        PublicKey.of(record.getSigner()),
        encoded.stream().map(Outcome::decode).toList());
  }

  /**
   * Returns the block in which a command took effect. For a repeat of a request id, that is the
   * first run's.
   */
  public long effectiveHeight(CommandId id) {
    long first = outcome(id).firstHeight();
    return first > 0 ? first : height;
  }
}
