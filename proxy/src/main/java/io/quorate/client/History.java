package io.quorate.client;

import java.util.List;

/**
 * A key's changes, newest first, with none left out between them.
 *
 * @param height the state up to which they go
 * @param changes the changes
 * @param earlierHeight 0 if there are no earlier ones; otherwise any that there are lie at or below
 *     this height
 * @param earlierShard the shard that this height is of, which is another if the key moved; 0 if the
 *     tree has no shards
 * @param beforeTrust whether that height lies before the profile's trust begins, so that they
 *     cannot be proved
 */
public record History(
    long height, List<Change> changes, long earlierHeight, int earlierShard, boolean beforeTrust) {
  public History {
    changes = List.copyOf(changes);
  }
}
