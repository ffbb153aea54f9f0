package io.quorate.protocol.trie;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Hash;
import org.jspecify.annotations.Nullable;

/** A fork: the keys beneath agree before bit {@code crit}, and those with a 0 there are left. */
public final class Inner implements Node {
  static final int MAX_CRIT = 0xffff;

  private final int crit;
  private Node left;
  private Node right;
  // Null in a draft, which only the Editor that made it can see. Once set, nothing changes.
  private @Nullable Hash hash;

  private Inner(int crit, Node left, Node right, @Nullable Hash hash) {
    this.crit = crit;
    this.left = left;
    this.right = right;
    this.hash = hash;
  }

  public static Inner of(int crit, Node left, Node right) {
    Inner inner = draft(crit, left, right);
    inner.seal();
    return inner;
  }

  static Inner draft(int crit, Node left, Node right) {
    return new Inner(crit, left, right, null);
  }

  /** Returns this fork over other forms of the same two subtrees, without hashing again. */
  public Inner over(Node sameLeft, Node sameRight) {
    if (sameLeft.equals(left) && sameRight.equals(right)) {
      return this;
    }
    if (!isSame(sameLeft, left) || !isSame(sameRight, right)) {
      throw new IllegalArgumentException("These are other subtrees.");
    }
    return new Inner(crit, sameLeft, sameRight, hash);
  }

  private static boolean isSame(Node one, Node other) {
    return one.equals(other) || one.hash().equals(other.hash());
  }

  public int crit() {
    return crit;
  }

  public Node left() {
    return left;
  }

  public Node right() {
    return right;
  }

  Node child(boolean onRight) {
    return onRight ? right : left;
  }

  boolean isDraft() {
    return hash == null;
  }

  void set(boolean onRight, Node child) {
    if (onRight) {
      right = child;
    } else {
      left = child;
    }
  }

  void seal() {
    hash = new ByteWriter().u8(1).u16(crit).hash(left.hash()).hash(right.hash()).digest();
  }

  @Override
  public Hash hash() {
    return requireNonNull(hash);
  }
}
