package io.quorate.protocol.shard;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Messages;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the records that say whose a directory is, and names what proves a move. */
public final class Places {
  private static final ShardWire.Place UNMOVED =
      ShardWire.Place.newBuilder().setShard(Shard.FIRST).build();

  private Places() {}

  public static ShardWire.Place of(@Nullable Leaf leaf) {
    return leaf == null
        ? UNMOVED
        : Messages.parse(ShardWire.Place.parser(), leaf.record(), "place record");
  }

  public static Leaf toLeaf(KeyPath directory, ShardWire.Place place) {
    return new Leaf(SystemKeys.place(directory), Bytes.of(place));
  }

  /** Whether the shard that has this record serves the directory. */
  public static boolean isAt(int shard, ShardWire.Place place) {
    return place.getShard() == shard && !place.getMoving();
  }

  /** Returns the directory's place, and every lock that bears on it. */
  public static Ranges standing(KeyPath directory) {
    return Ranges.union(Want.barriers(List.of(Want.tree(directory))));
  }

  /** Returns the keys that a move has yet to copy, or to erase. */
  public static Ranges rest(KeyPath directory, ShardWire.Place place) {
    return directory.subtree().from(Bytes.of(place.getCursor()));
  }
}
