package io.quorate.protocol.key;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.CommandText;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key: a path of names. {@code /a/} means {@code a}, and {@code /} is the root. */
public final class KeyPath {
  public static final KeyPath ROOT = new KeyPath("/", Bytes.EMPTY.append(0));

  // In the trie a/b/c is 02 a 02 b 01 c 00, so that a key's children, and its descendants, are each
  // one subtree.
  private static final int END = 0;
  private static final int LAST_NAME = 1;
  private static final int DIRECTORY = 2;

  private final String text;
  private final Bytes key;

  private KeyPath(String text, Bytes key) {
    this.text = text;
    this.key = key;
  }

  /** Throws {@link InputException} unless the text is a valid path. */
  public static KeyPath parse(String typed) {
    if (typed.equals("/")) {
      return ROOT;
    }
    if (typed.isEmpty()) {
      throw new InputException("The key is empty. The root of the tree is written /.");
    }
    String text =
        typed.substring(
            typed.startsWith("/") ? 1 : 0, typed.length() - (typed.endsWith("/") ? 1 : 0));
    Bytes bytes = Bytes.utf8(text);
    Limits.check("The path", bytes.size(), "bytes", Limits.PATH_BYTES);
    if (!bytes.text().equals(text)) {
      throw new InputException("The path %s is not valid Unicode.", Printable.brief(typed));
    }
    byte[] key = new ByteWriter().u8('/').raw(bytes).u8(END).toArray();
    int names = 0;
    int start = 0;
    for (int i = 1; i < key.length; i++) {
      boolean atEnd = i == key.length - 1;
      if (atEnd || key[i] == '/') {
        if (i == start + 1) {
          throw new InputException(
              "The path %s has an empty name: two slashes in a row.", Printable.brief(typed));
        }
        Limits.check("A name in the path", i - start - 1, "bytes", Limits.NAME_BYTES);
        key[start] = (byte) (atEnd ? LAST_NAME : DIRECTORY);
        start = i;
        names++;
      } else if (key[i] >= 0 && key[i] < 0x20) {
        throw new InputException("The path %s has a control character.", Printable.brief(typed));
      }
    }
    Limits.check("The path", names, "names", Limits.PATH_NAMES);
    return new KeyPath(text, Bytes.of(key));
  }

  /** Whether a key in the trie is a path's, and not the system's. */
  public static boolean isKey(Bytes key) {
    return !key.isEmpty() && key.at(0) <= DIRECTORY;
  }

  /** Returns the path whose key in the trie this is. */
  public static KeyPath fromKey(Bytes key) {
    if (key.equals(ROOT.key)) {
      return ROOT;
    }
    String marked = key.slice(1, key.size() - 1).text();
    return new KeyPath(marked.replace((char) LAST_NAME, '/').replace((char) DIRECTORY, '/'), key);
  }

  /** Returns the key in the trie. No such key is a prefix of another. */
  public Bytes key() {
    return key;
  }

  public boolean isRoot() {
    return key.size() == 1;
  }

  /** Returns the last name. */
  public String name() {
    return text.substring(text.lastIndexOf('/') + 1);
  }

  /** The root is its own parent. */
  public KeyPath parent() {
    int slash = text.lastIndexOf('/');
    if (slash <= 0) {
      return ROOT;
    }
    int end = key.size() - 2;
    while (key.at(end) != LAST_NAME) {
      end--;
    }
    byte[] marks = key.slice(0, end + 1).toArray();
    marks[end] = END;
    while (marks[end] != DIRECTORY) {
      end--;
    }
    marks[end] = LAST_NAME;
    return new KeyPath(text.substring(0, slash), Bytes.of(marks));
  }

  /** Returns the top-level directory that it lies in, or is. */
  public KeyPath directory() {
    int slash = text.indexOf('/');
    return slash <= 0 ? this : parse(text.substring(0, slash));
  }

  /** Refuses a key that is not a top-level directory. */
  public void checkDirectory() {
    if (isRoot() || !parent().isRoot()) {
      throw new InputException(
          "Only a top-level directory has a shard of its own, and %s is none.", word());
    }
  }

  /** Returns this path, then its parent, and so on up to the root. */
  public List<KeyPath> lineage() {
    List<KeyPath> lineage = new ArrayList<>();
    for (KeyPath path = this; !path.isRoot(); path = path.parent()) {
      lineage.add(path);
    }
    lineage.add(ROOT);
    return lineage;
  }

  public Range children() {
    return new Range(stem().append(LAST_NAME), stem().append(DIRECTORY));
  }

  public Range descendants() {
    return new Range(stem().append(LAST_NAME), stem().append(DIRECTORY + 1));
  }

  /** Returns the key and its descendants. */
  public Ranges subtree() {
    return Ranges.of(Range.only(key), descendants());
  }

  private Bytes stem() {
    return isRoot() ? Bytes.EMPTY : Bytes.utf8(("/" + text).replace('/', (char) DIRECTORY));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyPath path && key.equals(path.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  /** Returns the path for the text of a command, in which it must not pass for anything else. */
  public String word() {
    return toString().matches("[A-Za-z0-9_./-]+")
        ? toString()
        : "/" + CommandText.quoted(Bytes.utf8(toString()));
  }
}
