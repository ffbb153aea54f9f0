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
import org.jspecify.annotations.Nullable;

/** A block's changes to values, in order. The head record holds the root of their trie. */
final class ChangeLog {
  /** A key's new value, which is null for a deletion. */
  record Change(Bytes key, @Nullable Bytes value) {}

  private final List<Leaf> leaves = new ArrayList<>();

  void add(List<Change> changes, Transaction transaction, int command) {
    var source = StateWire.Change.newBuilder().setCommand(command);
    if (transaction instanceof Envelope envelope) {
      source
          .setSigner(envelope.signer().toByteString())
          .setTransaction(envelope.id().bytes().toByteString());
    } else {
      source.setTransaction(((Transaction.PlainText) transaction).hash().toByteString());
    }
    for (Change change : changes) {
      Bytes value = change.value();
      leaves.add(
          new Leaf(
              new ByteWriter().raw(change.key()).u32(leaves.size()).toBytes(),
              Bytes.of(
                  source
                      .setValueHash(
                          value == null ? ByteString.EMPTY : Hash.of(value).toByteString())
                      .build()),
              value == null ? null : Attachment.of(value)));
    }
  }

  List<Leaf> leaves() {
    return leaves;
  }

  Bytes root() {
    return leaves.isEmpty() ? Bytes.EMPTY : Trie.of(leaves).hash().bytes();
  }
}
