package io.quorate.protocol.trie;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An immutable trie of one or more leaves. The same leaves give the same hash, in any order. */
public final class Trie {
  /** Fewer leaves than this are hashed sooner than another core wakes. */
  public static final int WORTH_SHARING = 256;

  private final Node root;
  private final List<Observer> observers;

  private Trie(Node root, List<Observer> observers) {
    this.root = root;
    this.observers = observers;
  }

  public Trie(Node root) {
    this(root, List.of());
  }

  public static Trie of(List<Leaf> leaves) {
    return new Trie(leaves.get(0)).with(leaves, List.of());
  }

  public Node root() {
    return root;
  }

  public Hash hash() {
    return root.hash();
  }

  /** Returns a view that also tells this observer, after those that it has. */
  public Trie observedBy(Observer observer) {
    List<Observer> all = new ArrayList<>(observers);
    all.add(observer);
    return new Trie(root, all);
  }

  public @Nullable Leaf find(Bytes key) {
    observers.forEach(observer -> observer.seeking(key));
    Node node = open(root);
    while (node instanceof Inner inner) {
      node = open(inner.child(Bits.isSet(key, inner.crit())));
    }
    Leaf nearest = (Leaf) node;
    return nearest.key().equals(key) ? nearest : null;
  }

  /** Returns the range's leaves in order, reading no further than the iterator is taken. */
  public Iterable<Leaf> scan(Range range) {
    return () -> {
      observers.forEach(observer -> observer.seeking(range));
      return new Scan(this, range);
    };
  }

  /** As {@link #scan}, from the highest key down. */
  Iterable<Leaf> scanInReverse(Range range) {
    return () -> new ReverseScan(this, range);
  }

  /** Loads a leaf's attachment, which the caller must check against the record. */
  @CanIgnoreReturnValue
  public Bytes attachment(Leaf leaf) {
    Attachment attachment = leaf.attachment();
    if (attachment == null) {
      throw new VerificationException(
          Rule.ATTACHMENT, "A long value or a transaction's outcomes were left out.");
    }
    Bytes content = attachment.load();
    observers.forEach(observer -> observer.loaded(leaf, content));
    return content;
  }

  /**
   * Returns the trie after the changes. It reads only nodes that {@link #find} would read for the
   * same keys. Unless it is observed, it uses all cores.
   */
  public Trie with(Collection<Leaf> puts, Collection<Bytes> deletes) {
    Editor editor = new Editor(this, root);
    if (observers.isEmpty() && puts.size() >= WORTH_SHARING) {
      List<Leaf> sorted = new ArrayList<>(puts);
      sorted.sort(Comparator.comparing(Leaf::key));
      editor = new Editor(this, new SharedEdit(this, root, sorted, 0).invoke());
    } else {
      for (Leaf leaf : puts) {
        observers.forEach(observer -> observer.seeking(leaf.key()));
        editor.put(leaf);
      }
    }
    // Deletes come last. After one, the walk to a key that is not there could turn into the subtree
    // that moved up.
    deletes.stream().filter(key -> find(key) != null).forEach(editor::delete);
    return new Trie(editor.seal());
  }

  /** Follows the key's bits to a leaf, and adds the forks on the way to the path. */
  Leaf descend(Node top, Bytes key, List<Inner> path) {
    Node node = open(top);
    while (node instanceof Inner inner) {
      path.add(inner);
      node = open(inner.child(Bits.isSet(key, inner.crit())));
    }
    return (Leaf) node;
  }

  /** Returns a subtree's top node, which is a {@link Leaf} or an {@link Inner}. */
  Node open(Node node) {
    Node opened = node instanceof Link link ? link.load() : node;
    if (!(opened instanceof Inner inner && inner.isDraft())) {
      for (int i = 0; i < observers.size(); i++) {
        observers.get(i).opened(opened);
      }
    }
    return opened;
  }
}
