package io.quorate.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Trie;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns what is new in a trie into one version's rows. What it reaches by a link is stored already.
 */
final class VersionWriter {
  private record Unwritten(Pages.Stored link, Node node) {}

  private final Pages pages;
  private final long version;
  // Depth first, which is the order in which the new nodes lie in memory.
  private final Deque<Unwritten> todo = new ArrayDeque<>();
  private final Set<Address> kept = new HashSet<>();

  private int sequence;

  VersionWriter(Pages pages, long version) {
    this.pages = pages;
    this.version = version;
  }

  /** Returns the link to the version's top. */
  @CanIgnoreReturnValue
  Pages.Stored write(Database.Batch batch, Trie trie, @Nullable Trie previous) {
    ByteWriter root = new ByteWriter();
    Pages.Stored top = writeNodes(batch, trie);
    top.write(root);
    batch.put(Table.ROOTS.at(version), root.toArray());
    if (previous != null && sequence > 0) {
      batch.put(Table.REPLACED.at(version), replaced(previous));
    }
    return top;
  }

  /** Writes a trie that no version names yet, and returns the link to it. */
  Pages.Stored writeNodes(Database.Batch batch, Trie trie) {
    kept.clear();

    Pages.Stored root = link(trie.root());
    ByteWriter out = new ByteWriter();
    while (!todo.isEmpty()) {
      Unwritten next = todo.removeLast();
      out.clear();
      Node asRead =
          next.node() instanceof Inner top
              ? page(top, top.crit() >> 2, out)
              : leaf((Leaf) next.node(), out, batch);
      next.link().hold(asRead, out.size());
      batch.put(next.link().address().row(), out.toArray());
    }
    return root;
  }

  private Pages.Stored link(Node node) {
    if (node instanceof Pages.Stored stored) {
      kept.add(stored.address());
      return stored;
    }
    Pages.Stored link = new Pages.Stored(pages, new Address(version, sequence++), node.hash());
    todo.add(new Unwritten(link, node));
    return link;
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

  private Node leaf(Leaf leaf, ByteWriter out, Database.Batch batch) {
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
        stored.retire();
      } else if (node instanceof Leaf leaf
          && leaf.attachment() instanceof Pages.StoredAttachment stored
          && !kept.contains(stored.address())) {
        stored.address().write(out);
      }
    }
    return out.toArray();
  }
}
