package io.quorate.protocol.shard;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;

/** What a command needs of one shard. */
public record Hold(int shard, Want want) {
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
                    new Want(KeyPath.parse(hold.getKey()), Want.Reach.of(hold.getReach()))))
        .toList();
  }

  public static List<ShardWire.Hold> encode(List<Hold> holds) {
    return holds.stream()
        .map(
            hold ->
                ShardWire.Hold.newBuilder()
                    .setShard(hold.shard)
                    .setKey(hold.want.path().toString())
                    .setReach(hold.want.reach().number())
                    .build())
        .toList();
  }

  public static List<Want> wantsOf(int shard, List<Hold> holds) {
    return holds.stream().filter(hold -> hold.shard == shard).map(Hold::want).toList();
  }
}
