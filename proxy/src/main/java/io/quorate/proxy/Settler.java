package io.quorate.proxy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Limits;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One thread that follows the chain for all envelopes in flight: each header and query serves them
 * all.
 */
final class Settler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Settler.class);
  private static final Duration QUICKEST_POLL = Duration.ofMillis(4);
  private static final Duration SLOWEST_POLL = Duration.ofMillis(250);

  /** Bounds what is in flight, and keeps one query enough. */
  private static final int MOST_FLIGHTS = 64;

  /** An envelope's life begins when it is signed, so it must not be signed long before its turn. */
  private static final long MOST_FUEL = 3 * Limits.BLOCK_FUEL;

  private final Nodes nodes;
  private final LightClient light;
  private final BooleanSupplier hearsQuorum;
  private final List<Flight> flights = new ArrayList<>();
  private boolean closed;

  Settler(Proxy proxy) {
    this.nodes = proxy.nodes();
    this.light = proxy.light();
    this.hearsQuorum = proxy::hearsQuorum;
    Threads.daemon("quorate-settler", this::run).start();
  }

  /** Waits until another envelope may be sent. */
  synchronized void awaitRoom() throws InterruptedException {
    while (!closed
        && (flights.size() >= MOST_FLIGHTS
            || flights.stream().mapToLong(flight -> flight.envelope().fuel()).sum() >= MOST_FUEL)) {
      wait();
    }
  }

  /** Whether an envelope is in flight. */
  synchronized boolean isBusy() {
    return flights.stream().anyMatch(flight -> !flight.isOver());
  }

  synchronized void follow(Flight flight) {
    if (closed) {
      throw new IllegalStateException("The writer is closed.");
    }
    flights.add(flight);
    notifyAll();
  }

  private void run() {
    try {
      for (List<Flight> open = awaitFlights(); !open.isEmpty(); open = awaitFlights()) {
        Flight oldest = open.get(0);
        poll(open, oldest.deadline());
        endOverdue(open);
        resend(open);
        if (!oldest.isOver()) {
          Duration pause = QUICKEST_POLL.plus(open.get(open.size() - 1).age().dividedBy(32));
          oldest.deadline().pause(Collections.min(List.of(pause, SLOWEST_POLL)));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      close();
    }
  }

  private synchronized List<Flight> awaitFlights() throws InterruptedException {
    flights.removeIf(Flight::isOver);
    notifyAll();
    while (flights.isEmpty() && !closed) {
      wait();
    }
    return List.copyOf(flights);
  }

  /**
   * An envelope's life ends with its caller's timeout. A live chain will soon prove either that or
   * its record, which is worth the wait. A halted one will not.
   */
  private void endOverdue(List<Flight> open) {
    List<Flight> overdue =
        open.stream().filter(flight -> !flight.isOver() && flight.deadline().hasPassed()).toList();
    boolean live =
        overdue.stream().anyMatch(Flight::canExtend)
            && hearsQuorum.getAsBoolean()
            && nodes.inTurn().stream()
                .anyMatch(node -> poll(overdue, Deadline.in(ChainClock.SLOWEST_ANSWER)));
    for (Flight flight : overdue) {
      if (live && flight.canExtend()) {
        flight.extend();
      } else {
        flight.giveUp("no signed header proved it in time.");
      }
    }
  }

  /** Returns whether the current node proved what it was asked. If not, the next one takes over. */
  @CanIgnoreReturnValue
  private boolean poll(List<Flight> open, Deadline deadline) {
    NodeAddress address = nodes.current();
    try {
      EngineRpc node = nodes.rpc(address, deadline);
      VerifiedHeader header = light.newest(node);
      List<Flight> asking =
          open.stream().filter(flight -> flight.awaits(header)).limit(MOST_FLIGHTS).toList();
      List<Fate> fates =
          Snapshot.through(node, header)
              .fates(asking.stream().map(flight -> flight.envelope().id()).toList());
      for (int i = 0; i < asking.size(); i++) {
        asking.get(i).learn(fates.get(i), header);
      }
      return true;
    } catch (RuntimeException e) {
      Problem problem = Problem.of(address, e);
      open.forEach(flight -> flight.note(problem));
      nodes.leave(address);
      return false;
    }
  }

  /**
   * A node may have dropped an envelope, or stopped following the chain, so the next one gets a
   * turn.
   */
  private void resend(List<Flight> open) {
    List<Flight> due =
        open.stream().filter(flight -> !flight.isOver() && flight.isDueAgain()).toList();
    if (due.isEmpty()) {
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
    due.forEach(flight -> flight.broadcast(nodes));
  }

  @Override
  public void close() {
    List<Flight> abandoned;
    synchronized (this) {
      closed = true;
      abandoned = List.copyOf(flights);
      notifyAll();
    }
    abandoned.forEach(flight -> flight.giveUp("the client was closed."));
  }
}
