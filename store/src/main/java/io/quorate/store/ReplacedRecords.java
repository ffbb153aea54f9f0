package io.quorate.store;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists the records that a version reaches and the next one does not. The writer notes what it
 * finds gone from its place. That may only have moved, which is known at the end.
 */
final class ReplacedRecords {
  /** An old page whose exits the writer accounts for one by one. */
  static final class Opened {
    final Pages.Stored link;
    final Inner top;
    private final @Nullable Opened parent;
    private boolean isBase;
    private boolean hasMoved;

    private Opened(Pages.Stored link, Inner top, @Nullable Opened parent) {
      this.link = link;
      this.top = top;
      this.parent = parent;
    }

    /** Notes that a patch rests on it, so that its records are still needed. */
    void keepAsBase() {
      isBase = true;
    }
  }

  private record Dropped(Node subtree, @Nullable Opened parent) {}

  // Parents come before their children.
  private final List<Opened> opened = new ArrayList<>();
  private final List<Dropped> dropped = new ArrayList<>();
  private final Set<Address> moved = new HashSet<>();

  Opened open(Pages.Stored link, Inner top, @Nullable Opened parent) {
    Opened page = new Opened(link, top, parent);
    opened.add(page);
    return page;
  }

  /** Notes an old subtree that is no longer in its place. */
  void drop(@Nullable Node subtree, @Nullable Opened parent) {
    if (subtree != null && !(subtree instanceof Leaf leaf && leaf.attachment() == null)) {
      dropped.add(new Dropped(subtree, parent));
    }
  }

  /** Notes an old record that the new version reaches from a new place. */
  void keep(Address address) {
    moved.add(address);
  }

  byte[] encode() {
    ByteWriter out = new ByteWriter();
    for (Opened page : opened) {
      page.hasMoved = hasMoved(page.parent) || moved.contains(page.link.address());
      if (!page.hasMoved) {
        page.link.retire();
        if (!page.isBase) {
          list(page.link, out);
        }
      }
    }
    Deque<Node> old = new ArrayDeque<>();
    dropped.stream()
        .filter(each -> !hasMoved(each.parent()))
        .forEach(each -> old.push(each.subtree()));
    while (!old.isEmpty()) {
      Node node = old.pop();
      if (node instanceof Inner fork) {
        old.push(fork.left());
        old.push(fork.right());
      } else if (node instanceof Pages.Stored link && !moved.contains(link.address())) {
        old.push(link.load());
        link.retire();
        list(link, out);
      } else if (node instanceof Leaf leaf
          && leaf.attachment() instanceof Pages.StoredAttachment stored
          && !moved.contains(stored.address())) {
        stored.address().write(out);
      }
    }
    return out.toArray();
  }

  private static boolean hasMoved(@Nullable Opened page) {
    return page != null && page.hasMoved;
  }

  private static void list(Pages.Stored link, ByteWriter out) {
    link.address().write(out);
    for (Bases bases = link.bases(); bases != null; bases = bases.earlier()) {
      bases.newest().write(out);
    }
  }
}
