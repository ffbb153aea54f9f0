package io.quorate.protocol.trie;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Remembers what walks read of a trie, and writes that part as a proof. */
public final class Recorder implements Observer {
  static final int PRUNED = 0;
  static final int LEAF = 1;
  static final int INNER = 2;

  private final Map<Hash, Node> opened = new HashMap<>();
  private final Map<Bytes, Bytes> attachments = new TreeMap<>();
  private long size;

  /** Proves a page of the ranges. It ends at a cursor if they hold more than a page's worth. */
  public static QueryWire.Proof prove(
      Trie trie, Ranges ranges, boolean withAttachments, int pageLeaves) {
    Recorder recorder = new Recorder();
    Trie observed = trie.observedBy(recorder);
    int count = 0;
    for (Range range : ranges.list()) {
      for (Leaf leaf : observed.scan(range)) {
        if (withAttachments && leaf.attachment() != null) {
          observed.attachment(leaf);
        }
        if (++count == pageLeaves || recorder.size > Limits.PAGE_BYTES) {
          return recorder.proofOf(trie).toBuilder()
              .setCursor(leaf.key().append(0).toByteString())
              .build();
        }
      }
      if (recorder.size > Limits.PAGE_BYTES) {
        return recorder.proofOf(trie).toBuilder().setCursor(range.to().toByteString()).build();
      }
    }
    return recorder.proofOf(trie);
  }

  @Override
  public void opened(Node node) {
    if (opened.put(node.hash(), node) == null) {
      size += node instanceof Leaf leaf ? leaf.key().size() + leaf.record().size() : Hash.SIZE;
    }
  }

  @Override
  public void loaded(Leaf leaf, Bytes attachment) {
    attachments.put(leaf.key(), attachment);
    size += attachment.size();
  }

  /** Returns roughly how many bytes were read so far. */
  long size() {
    return size;
  }

  /** Returns the part of the trie that was read so far. */
  public QueryWire.Proof proofOf(Trie trie) {
    ByteWriter out = new ByteWriter();
    Deque<Hash> todo = new ArrayDeque<>(List.of(trie.hash()));
    while (!todo.isEmpty()) {
      Hash hash = todo.pop();
      Node node = opened.get(hash);
      if (node instanceof Inner inner) {
        out.varint(INNER + (long) inner.crit());
        todo.push(inner.right().hash());
        todo.push(inner.left().hash());
      } else if (node instanceof Leaf leaf) {
        out.varint(LEAF).sized(leaf.key()).sized(leaf.record());
      } else {
        out.varint(PRUNED).hash(hash);
      }
    }
    var proof = QueryWire.Proof.newBuilder().setNodes(out.toBytes().toByteString());
    attachments.forEach(
        (key, content) ->
            proof.addAttachments(
                QueryWire.Attachment.newBuilder()
                    .setKey(key.toByteString())
                    .setContent(content.toByteString())));
    return proof.build();
  }
}
