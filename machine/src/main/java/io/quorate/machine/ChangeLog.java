package io.quorate.machine;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A block's changes to values, in order. The head record holds the root of their trie. */
final class ChangeLog {
  /** A key's new value, which is null for a deletion. */
  record Change(Bytes key, @Nullable Bytes value) {}

  private record Logged(Change change, Transaction transaction, int command, int position) {}

  private final List<Logged> log = new ArrayList<>();

  void add(List<Change> changes, Transaction transaction, int command) {
    changes.forEach(change -> log.add(new Logged(change, transaction, command, log.size())));
  }

  List<Leaf> leaves() {
    return (log.size() < Trie.WORTH_SHARING ? log.stream() : log.parallelStream())
        .map(ChangeLog::leaf)
        .toList();
  }

  private static Leaf leaf(Logged logged) {
    var record = StateWire.Change.newBuilder().setCommand(logged.command());
    if (logged.transaction() instanceof Envelope envelope) {
      record
          .setSigner(envelope.signer().toByteString())
          .setTransaction(envelope.id().bytes().toByteString());
    } else {
      record.setTransaction(((Transaction.PlainText) logged.transaction()).hash().toByteString());
    }
    Bytes value = logged.change().value();
    if (value != null) {
      record.setValueHash(Hash.of(value).toByteString());
    }
    return new Leaf(
        new ByteWriter().raw(logged.change().key()).u32(logged.position()).toBytes(),
        Bytes.of(record.build()),
        value == null ? null : Attachment.of(value));
  }
}
