package io.quorate.store;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a page: connected forks whose bits fall in one half of a key's byte, so at most 15,
 * four deep. Its exits are links and small leaves. A record is either a whole page, or a patch that
 * gives only what differs from an earlier record's page.
 */
final class PageFormat {
  private static final int LINK = 0;
  private static final int LEAF = 1;
  private static final int LEAF_WITH_ATTACHMENT = 2;
  private static final int FORK = 3;

  /** A patch begins with this and the address of its base. No whole page begins with a link. */
  private static final int PATCH = LINK;

  /** What a patch says of a subtree, given the base's subtree in the same place. */
  private static final int SAME = 0;

  private static final int OTHER_LEFT = 1;
  private static final int OTHER_RIGHT = 2;
  private static final int OTHER_SIDES = OTHER_LEFT | OTHER_RIGHT;
  private static final int NEW_FORK = 4;
  private static final int NEW_EXIT = 5;

  /** A page, and the earlier records that it was read from. */
  record Read(Node page, @Nullable Bases bases) {}

  /** A page before it is hashed, which is done only after the last patch. */
  private sealed interface Part {}

  private record Fork(int crit, Part left, Part right) implements Part {}

  private record Exit(Node node) implements Part {}

  private PageFormat() {}

  static int nibbleOf(Inner fork) {
    return fork.crit() >> 2;
  }

  /** Writes a whole page, or one exit. */
  static void write(Node node, ByteWriter out) {
    if (node instanceof Inner fork) {
      out.varint(FORK + (long) fork.crit());
      write(fork.left(), out);
      write(fork.right(), out);
    } else if (node instanceof Leaf leaf) {
      out.u8(leaf.attachment() == null ? LEAF : LEAF_WITH_ATTACHMENT)
          .sized(leaf.key())
          .sized(leaf.record());
      if (leaf.attachment() instanceof Pages.StoredAttachment stored) {
        stored.address().write(out);
      }
    } else {
      Pages.Stored link = (Pages.Stored) node;
      link.address().write(out.u8(LINK));
      out.hash(link.hash());
    }
  }

  static void writePatch(Node page, Address baseAddress, Node base, ByteWriter out) {
    baseAddress.write(out.u8(PATCH));
    writeDifference(page, base, out);
  }

  private static void writeDifference(Node node, Node base, ByteWriter out) {
    if (node.equals(base)) {
      out.u8(SAME);
    } else if (!(node instanceof Inner fork)) {
      write(node, out.u8(NEW_EXIT));
    } else if (base instanceof Inner old && old.crit() == fork.crit()) {
      boolean left = !fork.left().equals(old.left());
      boolean right = !fork.right().equals(old.right());
      out.u8((left ? OTHER_LEFT : SAME) | (right ? OTHER_RIGHT : SAME));
      if (left) {
        writeDifference(fork.left(), old.left(), out);
      }
      if (right) {
        writeDifference(fork.right(), old.right(), out);
      }
    } else {
      out.u8(NEW_FORK).varint(fork.crit());
      writeDifference(fork.left(), base, out);
      writeDifference(fork.right(), base, out);
    }
  }

  /** Reads the link that a version's row of {@link Table#ROOTS} has. */
  static Node readLink(Bytes row, Pages pages) {
    return hashed(readWhole(row, pages));
  }

  static Read read(Address address, Pages pages) {
    Deque<ByteReader> patches = new ArrayDeque<>();
    Deque<Address> earlier = new ArrayDeque<>();
    Bytes record = pages.records.get(address);
    for (long version = address.version(); !record.isEmpty() && record.at(0) == PATCH; ) {
      ByteReader patch = new ByteReader(record, "stored patch");
      patch.skip(1);
      Address base = Address.read(patch);
      if (base.version() >= version) {
        throw new InputException("The patch at %s has no earlier base.", address);
      }
      version = base.version();
      patches.push(patch);
      earlier.push(base);
      record = pages.records.get(base);
    }
    Part page = readWhole(record, pages);
    Bases bases = null;
    for (ByteReader patch : patches) {
      page = readDifference(patch, page, pages);
      patch.end();
      bases = new Bases(earlier.pop(), bases);
    }
    return new Read(hashed(page), bases);
  }

  private static Part readWhole(Bytes record, Pages pages) {
    ByteReader in = new ByteReader(record, "stored page");
    Part page = readPart(in, pages);
    in.end();
    return page;
  }

  private static Part readPart(ByteReader in, Pages pages) {
    int tag = in.varint(Integer.MAX_VALUE);
    return switch (tag) {
      case LINK -> new Exit(new Pages.Stored(pages, Address.read(in), in.hash()));
      case LEAF -> new Exit(new Leaf(in.sized(), in.sized()));
      case LEAF_WITH_ATTACHMENT ->
          new Exit(
              new Leaf(
                  in.sized(),
                  in.sized(),
                  new Pages.StoredAttachment(pages.records, Address.read(in))));
      default -> new Fork(tag - FORK, readPart(in, pages), readPart(in, pages));
    };
  }

  private static Part readDifference(ByteReader in, Part base, Pages pages) {
    int tag = in.u8();
    if (tag == SAME) {
      return base;
    } else if (tag == NEW_EXIT) {
      return readPart(in, pages);
    } else if (tag == NEW_FORK) {
      return new Fork(
          in.varint(Integer.MAX_VALUE),
          readDifference(in, base, pages),
          readDifference(in, base, pages));
    } else if (tag <= OTHER_SIDES && base instanceof Fork old) {
      return new Fork(
          old.crit(),
          (tag & OTHER_LEFT) == 0 ? old.left() : readDifference(in, old.left(), pages),
          (tag & OTHER_RIGHT) == 0 ? old.right() : readDifference(in, old.right(), pages));
    }
    throw new InputException("A patch does not fit its base.");
  }

  private static Node hashed(Part part) {
    return part instanceof Fork fork
        ? Inner.of(fork.crit(), hashed(fork.left()), hashed(fork.right()))
        : ((Exit) part).node();
  }
}
