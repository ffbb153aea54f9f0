package io.quorate.proxy.chain;

import io.quorate.evidence.state.ProvedState;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which state a read is of.
 *
 * @param past whether asking again would give the same state
 */
public record ReadConsistency(Function<ChainClient, ProvedState> choice, boolean past) {
  /** The newest state, which may be stale if the client's settings allow that. */
  public static final ReadConsistency NEWEST = new ReadConsistency(ChainClient::read, false);

  public static final ReadConsistency LINEARIZABLE =
      new ReadConsistency(ChainClient::readLinearizable, false);
  public static final ReadConsistency STALE = new ReadConsistency(ChainClient::readStale, false);

  /** Returns the state after a block, or without one the newest. */
  public static ReadConsistency at(@Nullable Long height) {
    return height == null ? NEWEST : new ReadConsistency(chain -> chain.readAt(height), true);
  }

  public ProvedState stateOf(ChainClient chain) {
    return choice.apply(chain);
  }
}
