package io.quorate.machine;

import com.google.protobuf.ByteString;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.wire.ShardWire;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Keys and changes as they travel between shards. */
final class ShardItems {
  /** More than an item needs beside its key, its value and its sum. */
  static final int OVERHEAD = 16;

  private ShardItems() {}

  static ShardWire.Item of(KeyPath path, @Nullable Bytes value, Tally beneath) {
    var item =
        ShardWire.Item.newBuilder()
            .setKey(path.toString())
            .setValued(beneath.valued())
            .setNonIntegers(beneath.nonIntegers());
    if (beneath.sum().signum() != 0) {
      item.setSum(ByteString.copyFrom(beneath.sum().toByteArray()));
    }
    return (value == null ? item : item.setValue(value.toByteString())).build();
  }

  static ShardWire.Item of(ChangeLog.Change change) {
    return of(KeyPath.fromKey(change.key()), change.value(), Tally.NONE);
  }

  /**
   * Returns the key and its value, or throws {@link InputException} if no shard could have them.
   */
  static ChangeLog.Change change(ShardWire.Item item) {
    KeyPath path = KeyPath.parse(item.getKey());
    Limits.check("The value", item.getValue().size(), "bytes", Limits.VALUE_BYTES);
    if (path.isRoot() && item.hasValue()) {
      throw new InputException("The root cannot have a value.");
    }
    return new ChangeLog.Change(path.key(), item.hasValue() ? Bytes.of(item.getValue()) : null);
  }

  /** The count of children is not carried: it only says whether there are any. */
  static Tally tally(ShardWire.Item item) {
    return new Tally(
        item.getValued() > 0 ? 1 : 0,
        item.getValued(),
        item.getNonIntegers(),
        item.getSum().isEmpty() ? BigInteger.ZERO : new BigInteger(item.getSum().toByteArray()));
  }

  /** Returns the value of a leaf that a page proves. */
  static @Nullable Bytes value(ProvedPage page, Leaf leaf) {
    HeldValue held = Entry.of(leaf).value();
    return held == null ? null : held.read(() -> page.attachment(leaf));
  }
}
