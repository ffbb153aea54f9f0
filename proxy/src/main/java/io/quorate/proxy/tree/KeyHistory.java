package io.quorate.proxy.tree;

import io.quorate.client.History;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ChangeHistory;
import io.quorate.proxy.shards.ShardClients;
import java.util.Optional;

/** The changes of a key up to a state, through every shard that has had it. */
public record KeyHistory(ShardClients shards, ProvedState upTo, KeyPath key, boolean recursive) {
  /** Returns the newest changes: whole blocks, until there are at least so many. */
  public History newest(int least) {
    return from(upTo, least);
  }

  /** Returns the changes before those of a page, unless there are none that can be proved. */
  public Optional<History> before(History page, int least) {
    return page.earlierHeight() == 0 || page.beforeTrust()
        ? Optional.empty()
        : Optional.of(from(shards.get(page.earlierShard()).readAt(page.earlierHeight()), least));
  }

  private History from(ProvedState state, int least) {
    return new ChangeHistory(shards.get(state.shard()), key, recursive).history(state, least);
  }
}
