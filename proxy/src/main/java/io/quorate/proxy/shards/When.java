package io.quorate.proxy.shards;

import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which state a read is of.
 *
 * @param past whether asking again would give the same state
 * @param oneShard whether it makes sense for one shard only
 */
public record When(Function<Proxy, Snapshot> state, boolean past, boolean oneShard) {
  /** The newest state, which may be stale if the client's settings allow that. */
  public static final When NEWEST = new When(Proxy::read, false, false);

  public static final When LINEARIZABLE = new When(Proxy::readLinearizable, false, false);
  public static final When STALE = new When(Proxy::readStale, false, false);

  /** Returns the state after a block, or without one the newest. */
  public static When at(@Nullable Long height) {
    return height == null ? NEWEST : new When(proxy -> proxy.readAt(height), true, true);
  }
}
