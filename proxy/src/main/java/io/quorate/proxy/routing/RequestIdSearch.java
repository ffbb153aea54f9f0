package io.quorate.proxy.routing;

import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.runtime.Backoff;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.shards.ShardClients;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Finds the shard that has run a signer's request id. Only that one remembers it, so a repeat must
 * go there.
 */
record RequestIdSearch(ShardClients shards, PublicKey signer, String requestId, Backoff backoff) {
  /**
   * The shard that ran it had the command's first directory then. This follows that directory back
   * through its recent moves.
   *
   * @param alone whether the command has no other, and so can have had no effect while this one was
   *     unused
   */
  OptionalInt behind(KeyPath directory, ShardWire.Location now, boolean alone) {
    long remembered =
        shards.environment().now().getEpochSecond()
            - Limits.REQUEST_ID_SECONDS
            - 2L * Limits.LIFETIME_SECONDS;
    ShardWire.Location location = now;
    for (long epoch = now.getEpoch();
        location.getTime() > remembered && (location.getOrigin() != 0 || !alone);
        epoch--) {
      int origin = Math.max(Shard.FIRST, location.getOrigin());
      ProvedState before = shards.get(origin).readLinearizable();
      if (hasRun(before)) {
        return OptionalInt.of(origin);
      }
      boolean lags = before.height() < location.getOriginHeight();
      location = before.location(directory);
      if (lags || location.getEpoch() != epoch) {
        return everywhere();
      }
    }
    return OptionalInt.empty();
  }

  /** Asks every shard. */
  OptionalInt everywhere() {
    return backoff
        .retry(
            () ->
                Optional.of(
                        new ConsistentCut(
                            shards,
                            shards.each(
                                shards.numbers(), shard -> shards.get(shard).readLinearizable()),
                            Map.of()))
                    .filter(ConsistentCut::isConsistent))
        .orElseThrow(
            () ->
                new UnreachableException(
                    "The shards' nodes are too far apart to tell whether the request id has run."
                        + " Nothing was written."))
        .states()
        .stream()
        .filter(this::hasRun)
        .mapToInt(ProvedState::shard)
        .findFirst();
  }

  private boolean hasRun(ProvedState state) {
    return state.leaf(SystemKeys.request(signer, requestId)) != null;
  }
}
