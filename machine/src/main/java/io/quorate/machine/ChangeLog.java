package io.quorate.machine;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;

/** A block's changes to values, in order. The head record holds the root of their trie. */
final class ChangeLog {
  /** A key's new value by its hash, which is empty for a deletion. */
  record Change(Bytes key, Bytes valueHash) {}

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
      leaves.add(
          new Leaf(
              new ByteWriter().raw(change.key()).u32(leaves.size()).toBytes(),
              Bytes.of(source.setValueHash(change.valueHash().toByteString()).build())));
    }
  }

  List<Leaf> leaves() {
    return leaves;
  }

  Bytes root() {
    return leaves.isEmpty() ? Bytes.EMPTY : Trie.of(leaves).hash().bytes();
  }
}
