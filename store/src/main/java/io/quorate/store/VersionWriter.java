package io.quorate.store;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Trie;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * Turns what is new in a trie into one version's rows. What it reaches by a link is stored already.
 */
final class VersionWriter {
  private record Unwritten(Address address, Node node) {}

  private final Pages pages;
  private final long version;
  private final Queue<Unwritten> todo = new ArrayDeque<>();
  private final Set<Address> kept = new HashSet<>();
  private final Map<Address, Node> written = new HashMap<>();
  private int sequence;

  VersionWriter(Pages pages, long version) {
    this.pages = pages;
    this.version = version;
  }

  void write(WriteBatch batch, Trie trie, @Nullable Trie previous) throws RocksDBException {
    ByteWriter root = new ByteWriter();
    writeNodes(batch, trie).write(root);
    batch.put(Table.ROOTS.from(version), root.toArray());
    if (previous != null && !written.isEmpty()) {
      batch.put(Table.REPLACED.from(version), replaced(previous));
    }
  }

  /** Writes a trie that no version names yet, and returns the link to it. */
  Pages.Stored writeNodes(WriteBatch batch, Trie trie) throws RocksDBException {
    kept.clear();
    written.clear();
    Pages.Stored root = link(trie.root());
    while (!todo.isEmpty()) {
      Unwritten next = todo.remove();
      ByteWriter out = new ByteWriter();
      written.put(
          next.address(),
          next.node() instanceof Inner top
              ? page(top, top.crit() >> 2, out)
              : leaf((Leaf) next.node(), out, batch));
      batch.put(next.address().row(), out.toArray());
    }
    return root;
  }

  /** Returns the new pages and leaves as reading them back would give them. */
  Map<Address, Node> written() {
    return written;
  }

  private Pages.Stored link(Node node) {
    if (node instanceof Pages.Stored stored) {
      kept.add(stored.address());
      return stored;
    }
    Address address = new Address(version, sequence++);
    todo.add(new Unwritten(address, node));
    return new Pages.Stored(pages, address, node.hash());
  }

  private Node page(Node node, int nibble, ByteWriter out) {
    if (node instanceof Inner fork && fork.crit() >> 2 == nibble) {
      out.varint(Pages.FORK + (long) fork.crit());
      return fork.over(page(fork.left(), nibble, out), page(fork.right(), nibble, out));
    }
    Pages.Stored exit = link(node);
    exit.write(out);
    return exit;
  }

  private Node leaf(Leaf leaf, ByteWriter out, WriteBatch batch) throws RocksDBException {
    Attachment attachment = leaf.attachment();
    out.varint(attachment == null ? Pages.LEAF : Pages.LEAF_WITH_ATTACHMENT)
        .sized(leaf.key())
        .sized(leaf.record());
    if (attachment == null) {
      return leaf;
    }
    Address address;
    if (attachment instanceof Pages.StoredAttachment stored) {
      address = stored.address();
      kept.add(address);
    } else {
      address = new Address(version, sequence++);
      batch.put(address.row(), attachment.load().toArray());
    }
    address.write(out);
    return new Leaf(leaf.key(), leaf.record(), new Pages.StoredAttachment(pages, address));
  }

  /** Lists what the previous version reaches and this one does not. */
  private byte[] replaced(Trie previous) {
    ByteWriter out = new ByteWriter();
    Deque<Node> old = new ArrayDeque<>(List.of(previous.root()));
    while (!old.isEmpty()) {
      Node node = old.pop();
      if (node instanceof Inner fork) {
        old.push(fork.left());
        old.push(fork.right());
      } else if (node instanceof Pages.Stored stored && !kept.contains(stored.address())) {
        stored.address().write(out);
        old.push(stored.load());
      } else if (node instanceof Leaf leaf
          && leaf.attachment() instanceof Pages.StoredAttachment stored
          && !kept.contains(stored.address())) {
        stored.address().write(out);
      }
    }
    return out.toArray();
  }
}
