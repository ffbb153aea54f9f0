package io.quorate.proxy.routing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.proxy.shards.ShardMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * Which shards have a command's keys.
 *
 * @param first the shard of the first key that it names
 */
record Placement(int first, List<Hold> keys) {
  /** Takes all the tree's shards, and the one that runs a command which names no key. */
  static Placement of(
      List<KeyAccess> accesses,
      Map<KeyPath, ShardMap.Found> locations,
      List<Integer> shards,
      int main) {
    ToIntFunction<KeyAccess> owner =
        access -> requireNonNull(locations.get(access.path().directory())).shard();
    return new Placement(
        accesses.stream()
            .filter(access -> !access.isEverywhere())
            .mapToInt(owner)
            .findFirst()
            .orElse(accesses.isEmpty() ? main : Shard.FIRST),
        accesses.stream()
            .flatMap(
                access ->
                    (access.isEverywhere() ? shards : List.of(owner.applyAsInt(access)))
                        .stream().map(shard -> new Hold(shard, access)))
            .toList());
  }

  int lowest() {
    return keys.stream().mapToInt(Hold::shard).min().orElse(first);
  }

  Map<Integer, List<KeyAccess>> parts() {
    return keys.stream()
        .collect(groupingBy(Hold::shard, TreeMap::new, mapping(Hold::access, toList())));
  }

  List<Hold> holdsBeside(int coordinator) {
    return keys.stream().filter(hold -> hold.shard() != coordinator).toList();
  }
}
