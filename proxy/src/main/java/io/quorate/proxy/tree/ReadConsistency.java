package io.quorate.proxy.tree;

import io.quorate.evidence.state.ProvedState;
import io.quorate.proxy.chain.ChainClient;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which state a read is of.
 *
 * @param past whether asking again would give the same state
 * @param oneShard whether it makes sense for one shard only
 */
public record ReadConsistency(
    Function<ChainClient, ProvedState> state, boolean past, boolean oneShard) {
  /** The newest state, which may be stale if the client's settings allow that. */
  public static final ReadConsistency NEWEST = new ReadConsistency(ChainClient::read, false, false);

  public static final ReadConsistency LINEARIZABLE =
      new ReadConsistency(ChainClient::readLinearizable, false, false);
  public static final ReadConsistency STALE =
      new ReadConsistency(ChainClient::readStale, false, false);

  /** Returns the state after a block, or without one the newest. */
  public static ReadConsistency at(@Nullable Long height) {
    return height == null ? NEWEST : new ReadConsistency(chain -> chain.readAt(height), true, true);
  }
}
