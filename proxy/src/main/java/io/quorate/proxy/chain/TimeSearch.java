package io.quorate.proxy.chain;

import io.quorate.client.NotKeptException;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Finds a chain's state at a time, by bisecting its headers. Their times only rise. */
public record TimeSearch(ChainClient chain) {
  /** An idle chain needs two of its heartbeats to show a header with a later time. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(45);

  private static final Duration PAUSE = Duration.ofMillis(250);

  /**
   * Returns the last state at or before a time. If no header has a later time yet, that is the
   * newest state, and a read index proves it.
   */
  ProvedState stateAt(Instant time) {
    ProvedState newest = chain.readLastTrue();
    if (!newest.time().isAfter(time)) {
      Instant now = chain.now();
      // The validators' time is known only roughly.
      if (time.isAfter(now.plusSeconds(2))) {
        throw new InputException(
            "%s has not come yet. By the validators' clocks it is %s.",
            time, now.truncatedTo(ChronoUnit.SECONDS));
      }
      chain
          .environment()
          .deadline(LONGEST_WAIT)
          .pause(Collections.max(List.of(Duration.ZERO, Duration.between(now, time))));
      newest = chain.readLinearizable();
    }
    return newest.time().isAfter(time) ? between(time, newest) : newest;
  }

  /** As {@link #stateAt}, but always proves it by the two headers around the time. */
  ProvedState awaitStateAt(Instant time) {
    Deadline deadline = chain.environment().deadline(LONGEST_WAIT.plus(chain.settings().timeout()));
    do {
      ProvedState newest = chain.readSettled();
      if (newest.time().isAfter(time)) {
        return between(time, newest);
      }
    } while (deadline.pause(PAUSE));
    throw new UnreachableException(
        "A receipt for " + time + " needs a later block, and none has been signed yet. Try again.");
  }

  /**
   * Returns the last state before a time, up to a given one. It is empty if the chain, or the
   * profile's trust, begins later.
   */
  public Optional<ProvedState> lastBefore(Instant time, ProvedState upTo) {
    return upTo.time().isBefore(time) ? Optional.of(upTo) : search(time.minusMillis(1), upTo);
  }

  private ProvedState between(Instant time, ProvedState later) {
    return search(time, later)
        .orElseThrow(
            () ->
                new InputException(
                    "There is no state at %s. The first that this profile can verify is of %s.",
                    time, chain.readAt(firstHeight()).time()));
  }

  private Optional<ProvedState> search(Instant time, ProvedState later) {
    ProvedState high = later;
    ProvedState low = null;
    NotKeptException pruned = null;
    for (long lowest = firstHeight(); lowest < high.height(); ) {
      long height = lowest + (high.height() - lowest) / 2;
      try {
        ProvedState middle = chain.readAt(height);
        if (middle.time().isAfter(time)) {
          high = middle;
        } else {
          low = middle;
          lowest = height + 1;
        }
      } catch (NotKeptException e) {
        pruned = e;
        lowest = height + 1;
      }
    }
    if (low != null && low.height() + 1 == high.height()) {
      return Optional.of(low.asOf(time, high.header()));
    }
    if (pruned != null) {
      throw new NotKeptException(
          pruned.earliest(),
          "The state at "
              + time
              + " is pruned. The earliest that the nodes keep is of "
              + high.time()
              + ".");
    }
    return Optional.empty();
  }

  private long firstHeight() {
    return chain.light().profile().trust().firstHeight() - 1;
  }
}
