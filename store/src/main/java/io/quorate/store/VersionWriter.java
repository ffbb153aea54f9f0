package io.quorate.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Trie;
import io.quorate.store.ReplacedRecords.Opened;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Turns what is new in a trie into one version's records. What it reaches by a link is stored
 * already. It walks the previous trie beside the new one, to find the page that each page replaces.
 * A wrong match there costs only bytes.
 */
final class VersionWriter {
  /** A larger leaf has a record of its own, so that it is not copied with its neighbours. */
  private static final int INLINE_LEAF_BYTES = 128;

  /** Each patch saves bytes, and costs a reader of that page one more record. */
  private static final int MOST_PATCHES = 5;

  private static final int MOST_EXITS_IN_A_PATCH = 4;

  /** A page that changes again within so many versions is worth its memory. */
  private static final int BUSY_VERSIONS = 8;

  /**
   * A subtree that has its address, with the old subtree in its place and the page that had that.
   */
  private record Unwritten(
      Pages.Stored link, Node node, @Nullable Node old, @Nullable Opened parent) {}

  private final Pages pages;
  private final long version;
  private final Records.Appender records;
  private final @Nullable Node previous;
  // Depth first, which is the order in which the new nodes lie in memory.
  private final Deque<Unwritten> todo = new ArrayDeque<>();
  private final ByteWriter out = new ByteWriter();
  private ReplacedRecords replaced = new ReplacedRecords();

  VersionWriter(Pages pages, long version, @Nullable Trie previous) {
    this.pages = pages;
    this.version = version;
    this.records = new Records.Appender(version, previous != null);
    this.previous = previous == null ? null : previous.root();
  }

  /** Returns the link to the version's top. */
  @CanIgnoreReturnValue
  Node write(Database.Batch batch, Trie trie) {
    Node top = writeNodes(batch, trie);
    records.finish(batch);
    byte[] list = replaced.encode();
    if (list.length > 0) {
      batch.put(Table.REPLACED.at(version), list);
    }
    out.clear();
    PageFormat.write(top, out);
    batch.put(Table.ROOTS.at(version), out.toArray());
    return top;
  }

  /** Writes a part of a first version, and returns the link to it. */
  Node writeNodes(Database.Batch batch, Trie trie) {
    replaced = new ReplacedRecords();
    Node root = trie.root().equals(previous) ? trie.root() : link(trie.root(), previous, null);
    while (!todo.isEmpty()) {
      new Page(batch, todo.removeLast()).write();
    }
    return root;
  }

  private Pages.Stored link(Node node, @Nullable Node old, @Nullable Opened parent) {
    if (node instanceof Pages.Stored stored) {
      replaced.keep(stored.address());
      replaced.drop(old, parent);
      return stored;
    }
    Pages.Stored link = new Pages.Stored(pages, records.reserve(), node.hash());
    todo.add(new Unwritten(link, node, old, parent));
    return link;
  }

  /** Returns the fork that an old subtree begins with, if that is in memory. */
  private static @Nullable Inner topOf(@Nullable Node old) {
    return (old instanceof Pages.Stored link ? link.held() : old) instanceof Inner top ? top : null;
  }

  /** Whether a subtree seems to be an old one, or to be made from it. */
  private static boolean continues(Node node, @Nullable Node old) {
    Inner top = topOf(old);
    return node.equals(old)
        || (node instanceof Inner fork && top != null && top.crit() == fork.crit());
  }

  /** One page on its way into a record. */
  private final class Page {
    private final Database.Batch batch;
    private final Unwritten source;
    private @Nullable Opened predecessor;
    private int sharedSubtrees;
    private int newExits;
    private int growth;
    private boolean hasNewLeaf;

    Page(Database.Batch batch, Unwritten source) {
      this.batch = batch;
      this.source = source;
    }

    void write() {
      Node page =
          source.node() instanceof Inner top
              ? fork(top, source.old(), source.parent())
              : leaf((Leaf) source.node(), source.old(), source.parent());
      Opened base = predecessor;
      boolean isBusy = base != null && version - base.link.address().version() <= BUSY_VERSIONS;
      boolean isHeld = !hasNewLeaf || isBusy || pages.hasRoomForLeaves();
      out.clear();
      if (base != null && isHeld && isWorthPatching(base.link)) {
        base.keepAsBase();
        PageFormat.writePatch(page, base.link.address(), base.top, out);
        source
            .link()
            .hold(
                page,
                new Bases(base.link.address(), base.link.bases()),
                base.link.weight() + growth);
      } else {
        PageFormat.write(page, out);
        if (isHeld) {
          source.link().hold(page, null, Pages.weigh(page));
        }
      }
      records.put(batch, source.link().address(), out.toBytes());
    }

    /**
     * A shared subtree also shows that the old page has not merely moved, as no node is in a trie
     * twice. A page that had to be read will probably be read again, so it stays one record.
     */
    private boolean isWorthPatching(Pages.Stored base) {
      return sharedSubtrees > 1
          && newExits <= MOST_EXITS_IN_A_PATCH
          && !base.wasRead()
          && Bases.countOf(base.bases()) < MOST_PATCHES;
    }

    /**
     * Returns a fork as a reader will find it, with a link for each exit that has its own record.
     */
    private Inner fork(Inner fork, @Nullable Node old, @Nullable Opened parent) {
      Inner top = topOf(old);
      boolean isAboveOld = fork.left().equals(old) || fork.right().equals(old);
      if (old instanceof Pages.Stored link
          && top != null
          && !isAboveOld
          && PageFormat.nibbleOf(top) == PageFormat.nibbleOf(fork)) {
        Opened opened = replaced.open(link, top, parent);
        if (fork.equals(source.node())) {
          predecessor = opened;
        }
        return fork(fork, top, opened);
      }
      if (old instanceof Inner same && same.crit() == fork.crit()) {
        return fork.over(
            side(fork, fork.left(), same.left(), parent),
            side(fork, fork.right(), same.right(), parent));
      }
      growth += Pages.FORK_WEIGHT + Pages.LINK_WEIGHT;
      boolean onLeft = !fork.right().equals(old) && continues(fork.left(), old);
      boolean onRight = !onLeft && continues(fork.right(), old);
      if (!onLeft && !onRight) {
        replaced.drop(old, parent);
      }
      return fork.over(
          side(fork, fork.left(), onLeft ? old : null, parent),
          side(fork, fork.right(), onRight ? old : null, parent));
    }

    private Node side(Inner above, Node node, @Nullable Node old, @Nullable Opened parent) {
      if (node.equals(old)) {
        sharedSubtrees++;
        return node;
      }
      if (node instanceof Inner fork && PageFormat.nibbleOf(fork) == PageFormat.nibbleOf(above)) {
        return fork(fork, old, parent);
      }
      newExits++;
      return node instanceof Leaf leaf && leaf.size() <= INLINE_LEAF_BYTES
          ? leaf(leaf, old, parent)
          : link(node, old, parent);
    }

    private Leaf leaf(Leaf leaf, @Nullable Node old, @Nullable Opened parent) {
      hasNewLeaf = true;
      growth += old instanceof Leaf ? 0 : Pages.weigh(leaf);
      replaced.drop(old, parent);
      Attachment attachment = leaf.attachment();
      if (attachment == null) {
        return leaf;
      }
      if (attachment instanceof Pages.StoredAttachment stored) {
        replaced.keep(stored.address());
        return leaf;
      }
      Address address = records.reserve();
      records.put(batch, address, attachment.load());
      return leaf.with(new Pages.StoredAttachment(pages.records, address));
    }
  }
}
