package io.quorate.proxy.chain;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.evidence.state.Settlement;
import io.quorate.protocol.Limits;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the chain for all envelopes in flight: each header and query serves them all. */
final class EnvelopeTracker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EnvelopeTracker.class);
  private static final Duration QUICKEST_POLL = Duration.ofMillis(4);
  private static final Duration SLOWEST_POLL = Duration.ofMillis(250);

  /** Bounds what is in flight, and keeps one query enough. */
  private static final int MOST_IN_FLIGHT = 64;

  /** An envelope's life begins when it is signed, so it must not be signed long before its turn. */
  private static final long MOST_FUEL = 3 * Limits.BLOCK_FUEL;

  /** A busy chain may take this long for a block. */
  private static final Duration SLOWEST_BLOCK = Duration.ofSeconds(4);

  /** An honest node may be so many blocks behind another. */
  private static final int USUAL_LAG = 2;

  private final NodePool nodes;
  private final LightClient light;
  private final BooleanSupplier hearsQuorum;
  private final Scheduler scheduler;
  private final List<PendingEnvelope> inFlight = new ArrayList<>();
  private CompletableFuture<Boolean> room = CompletableFuture.completedFuture(true);
  private boolean closed;

  // These belong to the thread that polls.
  private long polledHeight = Long.MAX_VALUE;
  private Deadline stalled;
  private int inquiries;

  /** How long the last envelope to end had waited. */
  private volatile Duration lastWait = Duration.ZERO;

  EnvelopeTracker(ChainClient chain) {
    this.nodes = chain.nodes();
    this.light = chain.light();
    this.hearsQuorum = chain::hearsQuorum;
    this.scheduler = chain.scheduler();
    this.stalled = scheduler.deadline(Duration.ZERO);
  }

  /** Completes once another envelope may be sent. */
  synchronized CompletableFuture<Boolean> room() {
    if (room.isDone() && isFull()) {
      room = new CompletableFuture<>();
    }
    return room;
  }

  private boolean isFull() {
    return !closed
        && (inFlight.size() >= MOST_IN_FLIGHT
            || inFlight.stream().mapToLong(pending -> pending.envelope().fuel()).sum()
                >= MOST_FUEL);
  }

  /** Whether an envelope is in flight. */
  synchronized boolean isBusy() {
    return inFlight.stream().anyMatch(pending -> !pending.isOver());
  }

  synchronized void follow(PendingEnvelope pending) {
    if (closed) {
      throw new IllegalStateException("The writer is closed.");
    }
    inFlight.add(pending);
    if (inFlight.size() == 1) {
      scheduler.execute(this::run);
    }
  }

  /** Runs for as long as an envelope is in flight. */
  private void run() {
    lastWait = Duration.ZERO;
    polledHeight = Long.MAX_VALUE;
    stalled = scheduler.deadline(Duration.ZERO);
    try {
      for (List<PendingEnvelope> open = stillOpen(); !open.isEmpty(); open = stillOpen()) {
        PendingEnvelope oldest = open.get(0);
        poll(open, oldest.deadline());
        endOverdue(open);
        resend(open);
        if (!oldest.isOver()) {
          // Where blocks are slow, a quick poll would only take time from the nodes.
          Duration pause =
              QUICKEST_POLL.plus(
                  Collections.max(
                      List.of(
                          open.get(open.size() - 1).age().dividedBy(32), lastWait.dividedBy(24))));
          oldest.deadline().pause(Collections.min(List.of(pause, SLOWEST_POLL)));
        }
      }
    } catch (OutdatedReleaseException e) {
      stillOpen()
          .forEach(
              pending -> pending.giveUp("this client is too old to read it. " + e.getMessage()));
      close();
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  private synchronized List<PendingEnvelope> stillOpen() {
    inFlight.stream().filter(PendingEnvelope::isOver).forEach(pending -> lastWait = pending.age());
    inFlight.removeIf(PendingEnvelope::isOver);
    if (!isFull()) {
      room.complete(true);
    }
    return List.copyOf(inFlight);
  }

  /**
   * An envelope's life ends with its caller's timeout. A live chain will soon prove either that or
   * its record, which is worth the wait. A halted one will not.
   */
  private void endOverdue(List<PendingEnvelope> open) {
    List<PendingEnvelope> overdue =
        open.stream()
            .filter(pending -> !pending.isOver() && pending.deadline().hasPassed())
            .toList();
    boolean live =
        overdue.stream().anyMatch(PendingEnvelope::canExtend)
            && hearsQuorum.getAsBoolean()
            && nodes.inTurn().stream()
                .anyMatch(node -> poll(overdue, scheduler.deadline(ChainClock.SLOWEST_ANSWER)));
    for (PendingEnvelope pending : overdue) {
      if (live && pending.canExtend()) {
        pending.extend();
      } else {
        pending.giveUp("no signed header proved it in time.");
      }
    }
  }

  /** Returns whether the current node proved what it was asked. If not, the next one takes over. */
  @CanIgnoreReturnValue
  private boolean poll(List<PendingEnvelope> open, Deadline deadline) {
    NodeAddress address = nodes.current();
    try {
      EngineRpc node = nodes.rpc(address, deadline);
      VerifiedHeader header = light.newest(node);
      if (header.height() > polledHeight) {
        stalled = scheduler.deadline(SLOWEST_BLOCK);
      }
      polledHeight =
          polledHeight == Long.MAX_VALUE
              ? header.height()
              : Math.max(polledHeight, header.height());
      List<PendingEnvelope> asking =
          open.stream().filter(pending -> pending.awaits(header)).limit(MOST_IN_FLIGHT).toList();
      List<Settlement> settlements =
          NodePages.through(light, node, header)
              .settle(asking.stream().map(PendingEnvelope::envelope).toList());
      for (int i = 0; i < asking.size(); i++) {
        asking.get(i).learn(settlements.get(i));
      }
      return true;
    } catch (RuntimeException e) {
      NodeProblem problem = NodeProblem.of(address, e);
      open.forEach(pending -> pending.note(problem));
      nodes.leave(address);
      return false;
    }
  }

  /**
   * A node may have dropped an envelope, or stopped following the chain, so the next one gets a
   * turn.
   */
  private void resend(List<PendingEnvelope> open) {
    List<PendingEnvelope> due =
        open.stream().filter(pending -> !pending.isOver() && pending.isDueAgain()).toList();
    if (due.isEmpty() || isOnlyBusy(due)) {
      return;
    }
    NodeAddress slow = nodes.current();
    nodes.leave(slow);
    if (!nodes.current().equals(slow)
        && !due.get(0).isExtended()
        && due.get(0).age().toSeconds() >= 2) {
      LOG.warn(
          "{} has not proved the write after {} s. Trying {}.",
          slow,
          due.get(0).age().toSeconds(),
          nodes.current());
    }
    due.forEach(pending -> pending.broadcast(nodes));
  }

  /**
   * Whether the node shows new blocks, has passed these envelopes on, and hides no later blocks.
   * Each call asks a different one of the other nodes to confirm that.
   */
  private boolean isOnlyBusy(List<PendingEnvelope> due) {
    List<NodeAddress> all = nodes.inTurn();
    if (stalled.hasPassed() || all.size() < 2) {
      return false;
    }
    NodeAddress other = all.get(1 + Math.floorMod(inquiries++, all.size() - 1));
    try {
      return nodes.rpc(other, due.get(0).deadline()).newestHeader().getHeader().getHeight()
              <= polledHeight + USUAL_LAG
          && due.stream().allMatch(pending -> pending.hasSpreadTo(other, nodes));
    } catch (RuntimeException e) {
      due.get(0).note(NodeProblem.of(other, e));
      return false;
    }
  }

  @Override
  public void close() {
    List<PendingEnvelope> abandoned;
    synchronized (this) {
      closed = true;
      abandoned = List.copyOf(inFlight);
      room.complete(true);
    }
    abandoned.forEach(pending -> pending.giveUp("the client was closed."));
  }
}
