package io.quorate.protocol.tx;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;

/** What a command needs of one shard. */
public record Hold(int shard, KeyAccess access) {
  public Hold {
    if (shard < Shard.FIRST || shard > Limits.SHARDS) {
      throw new InputException("A shard's number is from 1 to %d, not %d.", Limits.SHARDS, shard);
    }
  }

  public static List<Hold> decode(List<ShardWire.Hold> holds) {
    Limits.check("The command", holds.size(), "keys on other shards", Limits.HOLDS);
    return holds.stream()
        .map(
            hold ->
                new Hold(
                    hold.getShard(),
                    new KeyAccess(
                        KeyPath.parse(hold.getKey()), KeyAccess.Reach.of(hold.getReach()))))
        .toList();
  }

  public static List<ShardWire.Hold> encode(List<Hold> holds) {
    return holds.stream()
        .map(
            hold ->
                ShardWire.Hold.newBuilder()
                    .setShard(hold.shard)
                    .setKey(hold.access.path().toString())
                    .setReach(hold.access.reach().number())
                    .build())
        .toList();
  }

  public static List<KeyAccess> accessesOf(int shard, List<Hold> holds) {
    return holds.stream().filter(hold -> hold.shard == shard).map(Hold::access).toList();
  }
}
