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
import java.util.function.Predicate;

/** Remembers what walks read of a trie, and writes that part as a proof. */
public final class Recorder implements Observer {
  static final int PRUNED = 0;
  static final int LEAF = 1;
  static final int INNER = 2;
  static final int WITHHELD = INNER + Inner.MAX_CRIT + 1;

  private final Map<Hash, Node> opened = new HashMap<>();
  private final Map<Bytes, Bytes> attachments = new TreeMap<>();
  private long size;

  /** Proves a page of the ranges. It ends at a cursor if they hold more than a page's worth. */
  public static QueryWire.Proof prove(
      Trie trie, Ranges ranges, boolean withAttachments, int pageLeaves) {
    return prove(
        trie,
        new PageQuery(
            ranges, withAttachments ? PageQuery.Content.ATTACHMENTS : PageQuery.Content.RECORDS),
        pageLeaves);
  }

  /** Proves the page that a node gives for a query. */
  public static QueryWire.Proof prove(Trie trie, PageQuery query) {
    return prove(trie, query, Math.min(query.limit(), Limits.PAGE_LEAVES));
  }

  private static QueryWire.Proof prove(Trie trie, PageQuery query, int pageLeaves) {
    Recorder recorder = new Recorder();
    Trie observed = trie.observedBy(recorder);
    int count = 0;
    for (Range range : query.rangesInOrder()) {
      for (Leaf leaf : query.scan(observed, range)) {
        if (query.content() == PageQuery.Content.ATTACHMENTS && leaf.attachment() != null) {
          observed.attachment(leaf);
        }
        if (++count == pageLeaves || recorder.size > Limits.PAGE_BYTES) {
          return recorder.proofOf(trie).toBuilder()
              .setCursor(query.cursorAfter(leaf).toByteString())
              .build();
        }
      }
      if (recorder.size > Limits.PAGE_BYTES) {
        return recorder.proofOf(trie).toBuilder()
            .setCursor(query.cursorAfter(range).toByteString())
            .build();
      }
    }
    return recorder.proofOf(trie);
  }

  @Override
  public void opened(Node node) {
    if (opened.put(node.hash(), node) == null) {
      size += node instanceof Leaf leaf ? leaf.size() : Hash.SIZE;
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
    return proofOf(trie, leaf -> false);
  }

  /** As {@link #proofOf(Trie)}, but gives only the key and the record's hash of some leaves. */
  QueryWire.Proof proofOf(Trie trie, Predicate<Leaf> withheld) {
    ByteWriter out = new ByteWriter();
    Deque<Hash> todo = new ArrayDeque<>(List.of(trie.hash()));
    while (!todo.isEmpty()) {
      Hash hash = todo.pop();
      Node node = opened.get(hash);
      if (node instanceof Inner inner) {
        out.varint(INNER + (long) inner.crit());
        todo.push(inner.right().hash());
        todo.push(inner.left().hash());
      } else if (node instanceof Leaf leaf && withheld.test(leaf)) {
        out.varint(WITHHELD).sized(leaf.key()).hash(leaf.recordHash());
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
