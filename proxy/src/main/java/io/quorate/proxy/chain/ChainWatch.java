package io.quorate.proxy.chain;

import io.quorate.client.Change;
import io.quorate.client.NotKeptException;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.client.Watch;
import io.quorate.evidence.state.ChangeTrail;
import io.quorate.evidence.state.ProvedChange;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.tx.CommandId;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the changes beneath a key on one chain. It fetches only when asked, and moves on only
 * past what it has proved, so neither a slow reader nor a failure loses a change. One thread at a
 * time may poll it.
 */
public final class ChainWatch implements Watch {
  private static final Logger LOG = LoggerFactory.getLogger(ChainWatch.class);
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final Duration BETWEEN_READS = Duration.ofSeconds(2);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

  /** How many heights it first looks over at once. This doubles while they hold nothing. */
  private static final long LEAST_WINDOW = 256;

  private final ChainClient chain;
  private final ChangeTrail trail;
  private final long fromHeight;
  private final int fromPosition;
  private final Deque<Long> blocks = new ArrayDeque<>();
  private final Deque<Change> ready = new ArrayDeque<>();
  private long scanned;
  private long window = LEAST_WINDOW;
  private final Scheduler scheduler;
  private Deadline nextRead;
  private boolean failing;
  private volatile boolean closed;

  /** Begins with the change at this height and position, or the first after it. */
  public ChainWatch(ChainClient chain, KeyPath prefix, long fromHeight, int fromPosition) {
    this.chain = chain;
    this.trail = new ChangeTrail(chain::readAt, prefix, true);
    long first = chain.light().profile().trust().firstHeight();
    if (fromHeight < 0 || Math.max(1, fromHeight) < first) {
      throw new InputException(
          "This profile's trust begins at height %d, so it cannot watch from height %d.",
          first, fromHeight);
    }
    this.scheduler = chain.scheduler();
    this.nextRead = scheduler.deadline(BETWEEN_READS);
    this.fromHeight = fromHeight;
    this.fromPosition = fromPosition;
    this.scanned = Math.max(1, fromHeight) - 1;
  }

  @Override
  public Optional<Change> poll(Duration wait) {
    Deadline deadline = scheduler.deadline(wait);
    boolean more = true;
    while (ready.isEmpty() && more && !closed && !chain.isClosed()) {
      more =
          advance()
              ? !deadline.hasPassed() || !blocks.isEmpty()
              : deadline.pause(failing ? AFTER_FAILURE : PAUSE);
    }
    return closed ? Optional.empty() : Optional.ofNullable(ready.poll());
  }

  public static Change toApi(ProvedChange change) {
    return new Change(
        change.shard(),
        change.height(),
        change.position(),
        change.time(),
        change.key().toString(),
        change.value(),
        change.signer().map(PublicKey::toString),
        change.id().map(CommandId::toString));
  }

  /** Returns whether it got any further. */
  private boolean advance() {
    try {
      boolean further = !blocks.isEmpty() || scan();
      if (!blocks.isEmpty()) {
        trail.in(blocks.element(), Integer.MAX_VALUE, PageQuery.NO_LIMIT).stream()
            .sorted(Comparator.comparingInt(ProvedChange::position))
            .map(ChainWatch::toApi)
            .filter(change -> change.height() > fromHeight || change.position() >= fromPosition)
            .forEach(ready::add);
        blocks.remove();
      }
      failing = false;
      return further;
    } catch (IllegalStateException e) {
      if (!chain.isClosed()) {
        throw e;
      }
      return false;
    } catch (UnreachableException | VerificationFailedException e) {
      if (e instanceof NotKeptException
          || (e instanceof VerificationFailedException failed
              && failed.rule() != Rule.FRESH
              && failed.rule() != Rule.NO_GOING_BACK)) {
        throw e;
      }
      if (!failing) {
        LOG.warn(
            "The watch waits after height {}, and will miss nothing. {}", scanned, e.getMessage());
      }
      failing = true;
      return false;
    }
  }

  private boolean scan() {
    ProvedState newest = chain.readSettled();
    // A node that shows nothing new may be behind, or hiding the rest. A read finds that out.
    if (nextRead.hasPassed() && newest.height() <= scanned) {
      newest = chain.read();
      nextRead = scheduler.deadline(BETWEEN_READS);
    }
    if (newest.height() <= scanned) {
      return false;
    }
    ProvedState upTo =
        newest.height() - scanned <= window ? newest : chain.readAt(scanned + window);
    Deque<Long> found = new ArrayDeque<>();
    for (long height = trail.last(upTo);
        height > scanned;
        height = height - 1 > scanned ? trail.lastBefore(height) : 0) {
      found.push(height);
    }
    window = found.isEmpty() ? Math.min(2 * window, Integer.MAX_VALUE) : LEAST_WINDOW;
    blocks.addAll(found);
    scanned = upTo.height();
    return true;
  }

  @Override
  public void close() {
    closed = true;
  }
}
