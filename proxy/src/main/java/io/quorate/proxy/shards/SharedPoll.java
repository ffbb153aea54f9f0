package io.quorate.proxy.shards;

import io.quorate.client.QuorateException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Permits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Polls one shard for all who wait on it. Those who ask at about the same time share an answer, or
 * a failure.
 */
final class SharedPoll {
  private static final Duration ANSWER_LASTS = Duration.ofMillis(6);
  private static final Duration FAILURE_LASTS = Duration.ofMillis(100);

  private final ChainClient chain;
  private final Permits lock;
  private @Nullable ProvedState state;
  private @Nullable QuorateException failure;
  private Deadline stale;

  SharedPoll(ChainClient chain) {
    this.chain = chain;
    this.lock = new Permits(chain.scheduler(), 1);
    this.stale = chain.scheduler().deadline(Duration.ZERO);
  }

  ProvedState newest() {
    return lock.holding(this::poll);
  }

  private ProvedState poll() {
    if (failure != null && !stale.hasPassed()) {
      throw failure;
    }
    if (state == null
        || stale.hasPassed()
        || state.header().height() < chain.light().profile().seenHeight()) {
      try {
        failure = null;
        state = chain.readSettled();
        stale = chain.scheduler().deadline(ANSWER_LASTS);
      } catch (QuorateException e) {
        failure = e;
        stale = chain.scheduler().deadline(FAILURE_LASTS);
        throw e;
      }
    }
    return state;
  }
}
