package io.quorate.machine;

import com.google.protobuf.ByteString;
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
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A block's changes to values, in order. The head record holds the root of their trie. */
final class ChangeLog {
  /**
   * A key's new value, which is null for a deletion.
   *
   * @param author null unless it was made for somebody else than its command's signer
   */
  record Change(Bytes key, @Nullable Bytes value, @Nullable Author author) {
    Change(Bytes key, @Nullable Bytes value) {
      this(key, value, null);
    }
  }

  /** Who made a change. Plain text has no signer, and its hash for an id. */
  record Author(ByteString signer, Bytes transaction, int command) {
    static Author of(Transaction transaction, int command) {
      return transaction instanceof Envelope envelope
          ? new Author(envelope.signer().toByteString(), envelope.id().bytes(), command)
          : new Author(
              ByteString.EMPTY, ((Transaction.PlainText) transaction).hash().bytes(), command);
    }
  }

  private record Logged(Change change, Author author, int position) {}

  private final List<Logged> log = new ArrayList<>();

  void add(List<Change> changes, Author author) {
    changes.forEach(
        change ->
            log.add(
                new Logged(
                    change, Objects.requireNonNullElse(change.author(), author), log.size())));
  }

  List<Leaf> leaves() {
    return (log.size() < Trie.WORTH_SHARING ? log.stream() : log.parallelStream())
        .map(ChangeLog::leaf)
        .toList();
  }

  private static Leaf leaf(Logged logged) {
    var record =
        StateWire.Change.newBuilder()
            .setCommand(logged.author().command())
            .setSigner(logged.author().signer())
            .setTransaction(logged.author().transaction().toByteString());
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
