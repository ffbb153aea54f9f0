package io.quorate.proxy.bulk;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Statement;

/** A key and its value. */
record Row(KeyPath key, Bytes value) {
  /** Reads a key as a file has it. */
  static Row of(KeyPath under, String key, Bytes value) {
    if (!key.equals(key.strip())) {
      throw new InputException(
          "It is unclear whether the spaces around the key %s belong to it. Leave them out, or put"
              + " the key between slashes.",
          Printable.brief(key));
    }
    KeyPath path = KeyPath.parse(key);
    Row row =
        new Row(under.isRoot() || path.isRoot() ? path : KeyPath.parse(under + "/" + path), value);
    row.put();
    return row;
  }

  static Bytes text(String value) {
    Bytes bytes = Bytes.utf8(value);
    if (!bytes.text().equals(value)) {
      throw new InputException("The value is not valid Unicode.");
    }
    return bytes;
  }

  @CanIgnoreReturnValue
  Statement.Put put() {
    return new Statement.Put(key, new Expression.Literal(value));
  }

  /** Returns the key as a file must have it. Outer slashes do not change a key. */
  String writtenKey() {
    String text = key.toString();
    return text.equals(text.strip()) ? text : "/" + text + "/";
  }
}
