package io.quorate.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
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
import java.util.Map;

/**
 * Reads the trie's stored pieces, and caches them decoded. A page holds the connected forks whose
 * bits fall in one half of a key's byte: at most 15, four deep, with links for exits.
 */
final class Pages {
  static final int LINK = 0;
  static final int LEAF = 1;
  static final int LEAF_WITH_ATTACHMENT = 2;
  static final int FORK = 3;

  /** A link to a page or a leaf. */
  record Stored(Pages pages, Address address, Hash hash) implements Link {
    @Override
    public Node load() {
      return pages.load(this);
    }

    void write(ByteWriter out) {
      address.write(out.varint(LINK));
      out.hash(hash);
    }
  }

  record StoredAttachment(Pages pages, Address address) implements Attachment {
    @Override
    public Bytes load() {
      return pages.row(address);
    }
  }

  private final Database database;
  private final Cache<Address, Node> cache;
  private final boolean caching;

  Pages(Database database, long cacheBytes) {
    this.database = database;
    this.caching = cacheBytes > 0;
    this.cache =
        Caffeine.newBuilder()
            .maximumWeight(cacheBytes)
            .executor(Runnable::run)
            .<Address, Node>weigher((address, node) -> 120 + weight(node))
            .build();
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

  void remember(Map<Address, Node> written) {
    cache.putAll(written);
  }

  void forget(Address address) {
    cache.invalidate(address);
  }

  void forgetAll() {
    cache.invalidateAll();
  }

  private Node load(Stored link) {
    Node node = cache.getIfPresent(link.address());
    if (node == null) {
      node = decode(row(link.address()));
      if (caching) {
        cache.put(link.address(), node);
      }
    }
    if (!node.hash().equals(link.hash())) {
      throw database.damaged(
          "the node at " + link.address() + " does not have the hash that its parent holds.");
    }
    return node;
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

  /** Estimates the bytes of heap that a decoded node takes. */
  private static int weight(Node node) {
    if (node instanceof Inner fork) {
      return 80 + weight(fork.left()) + weight(fork.right());
    }
    return node instanceof Leaf leaf ? 160 + leaf.key().size() + leaf.record().size() : 96;
  }
}
