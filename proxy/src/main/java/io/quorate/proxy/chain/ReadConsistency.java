package io.quorate.proxy.chain;

import io.quorate.evidence.state.ProvedState;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which state a read is of.
 *
 * @param past whether asking again would give the same state
 * @param time the time that it is the last state at or before, which means the same on every shard
 */
public record ReadConsistency(
    Function<ChainClient, ProvedState> choice, boolean past, Optional<Instant> time) {
  /** The newest state, which may be stale if the client's settings allow that. */
  public static final ReadConsistency NEWEST = newest(ChainClient::read);

  public static final ReadConsistency LINEARIZABLE = newest(ChainClient::readLinearizable);
  public static final ReadConsistency STALE = newest(ChainClient::readStale);

  /** Returns the state after a block, or without one the newest. */
  public static ReadConsistency at(@Nullable Long height) {
    return height == null
        ? NEWEST
        : new ReadConsistency(chain -> chain.readAt(height), true, Optional.empty());
  }

  public static ReadConsistency at(Moment.Time moment) {
    return new ReadConsistency(
        chain -> new TimeSearch(chain).stateAt(moment.time()), true, Optional.of(moment.time()));
  }

  /** Returns the choice of a state that has been found already. */
  public ReadConsistency pinnedTo(ProvedState state) {
    return new ReadConsistency(chain -> state, true, time);
  }

  /**
   * Returns the same choice, made so that a receipt can prove it. For a time of the last seconds,
   * that means waiting for a later block.
   */
  public ReadConsistency forReceipt() {
    return time.map(
            moment ->
                new ReadConsistency(
                    chain -> {
                      ProvedState state = choice.apply(chain);
                      return state.asOf().isPresent()
                          ? state
                          : new TimeSearch(chain).awaitStateAt(moment);
                    },
                    true,
                    time))
        .orElse(this);
  }

  /** Whether it names a block, and so means something on one chain only. */
  public boolean isHeight() {
    return past && time.isEmpty();
  }

  public ProvedState stateOf(ChainClient chain) {
    return choice.apply(chain);
  }

  private static ReadConsistency newest(Function<ChainClient, ProvedState> choice) {
    return new ReadConsistency(choice, false, Optional.empty());
  }
}
