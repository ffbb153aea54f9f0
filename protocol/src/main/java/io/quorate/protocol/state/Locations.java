package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Messages;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the records that say whose a directory is, and names what proves a move. */
public final class Locations {
  private static final ShardWire.Location UNMOVED =
      ShardWire.Location.newBuilder().setShard(Shard.FIRST).build();

  private Locations() {}

  public static ShardWire.Location of(@Nullable Leaf leaf) {
    return leaf == null
        ? UNMOVED
        : Messages.parse(ShardWire.Location.parser(), leaf.record(), "location record");
  }

  public static Leaf toLeaf(KeyPath directory, ShardWire.Location location) {
    return new Leaf(SystemKeys.location(directory), Bytes.of(location));
  }

  /** Whether the shard that has this record serves the directory. */
  public static boolean isAt(int shard, ShardWire.Location location) {
    return location.getShard() == shard && !location.getMoving();
  }

  /** Returns the directory's location, and every lock that bears on it. */
  public static Ranges standing(KeyPath directory) {
    return Ranges.union(Barriers.of(List.of(KeyAccess.tree(directory))));
  }

  /** Returns the keys that a move has yet to copy, or to erase. */
  public static Ranges rest(KeyPath directory, ShardWire.Location location) {
    return directory.subtree().from(Bytes.of(location.getCursor()));
  }
}
