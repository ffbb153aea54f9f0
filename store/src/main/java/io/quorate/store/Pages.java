package io.quorate.store;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Link;
import io.quorate.protocol.trie.Node;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads the trie's stored pieces. Up to a budget, each link keeps what it leads to, so a walk over
 * known pages looks nothing up. A page holds the connected forks whose bits fall in one half of a
 * key's byte: at most 15, four deep, with links for exits.
 */
final class Pages {
  static final int LINK = 0;
  static final int LEAF = 1;
  static final int LEAF_WITH_ATTACHMENT = 2;
  static final int FORK = 3;

  /** A link to a page or a leaf. */
  static final class Stored implements Link {
    private final Pages pages;
    private final long version;
    private final int sequence;
    private final Hash hash;
    private volatile @Nullable Node held;
    private int weight;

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
        Bytes row = pages.row(address());
        node = pages.decode(row);
        if (!node.hash().equals(hash)) {
          throw pages.database.damaged(
              "the node at " + address() + " does not have the hash that its parent holds.");
        }
        hold(node, row.size());
      }
      return node;
    }

    void hold(Node node, int rowBytes) {
      if (pages.used.get() < pages.budget) {
        // An estimate of the heap that it takes.
        weight = node instanceof Inner ? 9 * rowBytes / 2 - 80 : 150 + rowBytes;
        pages.used.addAndGet(weight);
        held = node;
      }
    }

    /** Stops counting what it holds, which goes with the versions that reach it. */
    void retire() {
      pages.used.addAndGet(-weight);
    }

    void write(ByteWriter out) {
      out.varint(LINK).varint(version).varint(sequence).hash(hash);
    }
  }

  record StoredAttachment(Pages pages, Address address) implements Attachment {
    @Override
    public Bytes load() {
      return pages.row(address);
    }
  }

  private final Database database;
  private final long budget;
  private final AtomicLong used = new AtomicLong();

  /** Takes the bytes of heap that its links may hold. */
  Pages(Database database, long budget) {
    this.database = database;
    this.budget = budget;
  }

  /** Whether too little is left for the next block. */
  boolean isCrowded() {
    return used.get() > budget / 8 * 7;
  }

  Node decode(Bytes row) {
    try {
      ByteReader in = new ByteReader(row, "stored node");
      Node node = decode(in);
      in.end();
      return node;
    } catch (VerificationException e) {
      throw database.damaged(String.valueOf(e.getMessage()));
    }
  }

  private Bytes row(Address address) {
    Bytes row = database.get(address.row());
    if (row == null) {
      throw database.damaged("nothing is at " + address + ".");
    }
    return row;
  }

  private Node decode(ByteReader in) {
    int tag = in.varint(Integer.MAX_VALUE);
    return switch (tag) {
      case LINK -> new Stored(this, Address.read(in), in.hash());
      case LEAF -> new Leaf(in.sized(), in.sized());
      case LEAF_WITH_ATTACHMENT ->
          new Leaf(in.sized(), in.sized(), new StoredAttachment(this, Address.read(in)));
      default -> Inner.of(tag - FORK, decode(in), decode(in));
    };
  }
}
