package io.quorate.store;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Link;
import io.quorate.protocol.trie.Node;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the trie's pages in memory. Up to a budget, each link holds what it leads to, so a walk
 * over known pages looks nothing up.
 */
final class Pages {
  /** Estimates of the heap that each takes with its hash, in bytes. */
  static final int FORK_WEIGHT = 80;

  static final int LINK_WEIGHT = 130;
  private static final int LEAF_WEIGHT = 155;

  /** A link to a page or a large leaf. */
  static final class Stored implements Link {
    private final Pages pages;
    private final long version;
    private final int sequence;
    private final Hash hash;
    private volatile @Nullable Node held;
    private @Nullable Bases bases;
    private int weight;
    private boolean wasRead;

    Stored(Pages pages, Address address, Hash hash) {
      this.pages = pages;
      this.version = address.version();
      this.sequence = address.sequence();
      this.hash = hash;
    }

    Address address() {
      return new Address(version, sequence);
    }

    @Override
    public Hash hash() {
      return hash;
    }

    @Override
    public Node load() {
      Node node = held;
      if (node == null) {
        PageFormat.Read read = pages.decoding(() -> PageFormat.read(address(), pages));
        node = read.page();
        if (!node.hash().equals(hash)) {
          throw pages.database.damaged(
              "the node at " + address() + " does not have the hash that its parent holds.");
        }
        wasRead = true;
        hold(node, read.bases(), weigh(node));
      }
      return node;
    }

    @Nullable Node held() {
      return held;
    }

    /** It is known once the page has been loaded or held. */
    @Nullable Bases bases() {
      return bases;
    }

    /** Whether its page had to be read from the disk. */
    boolean wasRead() {
      return wasRead;
    }

    int weight() {
      return weight;
    }

    void hold(Node page, @Nullable Bases pageBases, int pageWeight) {
      bases = pageBases;
      if (pages.used.get() < pages.budget) {
        weight = pageWeight;
        pages.used.addAndGet(pageWeight);
        held = page;
      }
    }

    /** Stops counting what it holds, which goes with the versions that reach it. */
    void retire() {
      pages.used.addAndGet(-weight);
    }
  }

  record StoredAttachment(Records records, Address address) implements Attachment {
    @Override
    public Bytes load() {
      return records.get(address);
    }
  }

  final Records records;
  private final Database database;
  private final long budget;
  private final long leafBudget;
  private final AtomicLong used = new AtomicLong();

  /** Takes the bytes of heap that its links may hold. */
  Pages(Database database, Records records, long budget) {
    this(database, records, budget, budget);
  }

  private Pages(Database database, Records records, long budget, long leafBudget) {
    this.database = database;
    this.records = records;
    this.budget = budget;
    this.leafBudget = leafBudget;
  }

  /** Whether too little is left for the next block. */
  boolean isCrowded() {
    return used.get() > budget / 8 * 7;
  }

  /**
   * Returns an empty successor. The state does not fit, so that keeps most room for its upper
   * pages.
   */
  Pages afresh() {
    return new Pages(database, records, budget, budget / 4);
  }

  boolean hasRoomForLeaves() {
    return used.get() < leafBudget;
  }

  /** Returns the link that a version's row of {@link Table#ROOTS} has. */
  Node root(Bytes row) {
    return decoding(() -> PageFormat.readLink(row, this));
  }

  /** Returns about how many bytes of heap a page takes, without what its links hold. */
  static int weigh(Node node) {
    if (node instanceof Inner fork) {
      return FORK_WEIGHT + weigh(fork.left()) + weigh(fork.right());
    }
    return node instanceof Leaf leaf ? LEAF_WEIGHT + leaf.size() : LINK_WEIGHT;
  }

  private <T> T decoding(Supplier<T> decoder) {
    try {
      return decoder.get();
    } catch (VerificationException | InputException e) {
      throw database.damaged(String.valueOf(e.getMessage()));
    }
  }
}
