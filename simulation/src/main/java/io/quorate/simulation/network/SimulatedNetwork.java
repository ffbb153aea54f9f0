package io.quorate.simulation.network;

import io.quorate.proxy.rpc.Network;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.Transport;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.simulation.runtime.Computer;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The links between computers, and who listens where. */
public final class SimulatedNetwork {
  /** How late a message may come that is delayed or repeated. It is longer than a write lives. */
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(15);

  /** The chances that a message is lost, comes very late, or comes twice. */
  public record Weather(double loss, double delay, double repeat) {
    public static final Weather FAIR = new Weather(0, 0, 0);
  }

  private record Link(String from, String to) {}

  private record Listener(SimulatedProcess process, Server server) {}

  private final SimulatedProcess wires;
  private final RandomGenerator random;
  private final Duration latency;
  private final Map<NodeAddress, Listener> listeners = new HashMap<>();
  private final Map<Link, Integer> cuts = new HashMap<>();
  private final Map<NodeAddress, UnaryOperator<Server>> impostors = new HashMap<>();
  private Weather weather = Weather.FAIR;

  /** Takes a process that never dies, and the usual time for a message. */
  public SimulatedNetwork(SimulatedProcess wires, RandomGenerator random, Duration latency) {
    this.wires = wires;
    this.random = random;
    this.latency = latency;
  }

  /** Serves an address for as long as the process lives. */
  public void listen(NodeAddress address, SimulatedProcess process, Server server) {
    listeners.put(address, new Listener(process, server));
    process.onDeath(() -> listeners.remove(address));
  }

  public boolean isListening(NodeAddress address) {
    return listeners.containsKey(address);
  }

  /**
   * Returns a transport whose requests take no time and are never lost, for a server that passes
   * them on.
   */
  public Transport withoutDelay() {
    return new SimulatedTransport(this, null);
  }

  /** Has whatever listens at an address answer through a wrapper, and returns what ends that. */
  public Runnable intercept(NodeAddress address, UnaryOperator<Server> wrapper) {
    impostors.put(address, wrapper);
    return () -> impostors.remove(address, wrapper);
  }

  /** Drops all that one computer sends another, and returns what ends that. */
  public Runnable cut(Computer from, Computer to) {
    Link link = new Link(from.name(), to.name());
    cuts.merge(link, 1, Integer::sum);
    return () -> cuts.computeIfPresent(link, (same, count) -> count == 1 ? null : count - 1);
  }

  public void setWeather(Weather next) {
    weather = next;
  }

  /** Whether a connection between the two works, which needs both directions. */
  public boolean connects(Computer one, Computer other) {
    return isOpen(one, other) && isOpen(other, one);
  }

  /** Returns how long one message takes over a connection that sends again whatever is lost. */
  public Duration reliableDelay() {
    return random.nextDouble() < weather.loss() + weather.delay()
        ? usualDelay().plusMillis(random.nextLong(1_000))
        : usualDelay();
  }

  /** Returns the network as one process sees it. */
  public Network of(SimulatedProcess process) {
    return (addresses, credentials) -> new SimulatedTransport(this, process);
  }

  /** Sends a request, and waits for its reply. */
  <T> T request(
      @Nullable SimulatedProcess caller,
      NodeAddress address,
      Deadline deadline,
      Function<Server, T> request) {
    if (caller == null) {
      return request.apply(
          Optional.ofNullable(listeners.get(address))
              .orElseThrow(SimulatedNetwork::refused)
              .server());
    }
    caller.checkAlive();
    CompletableFuture<T> reply = new CompletableFuture<>();
    Listener listener = listeners.get(address);
    if (listener == null) {
      wires.callBack(usualDelay(), () -> reply.completeExceptionally(refused()));
    } else {
      send(
          caller.computer(),
          listener.process().computer(),
          () -> deliver(address, caller.computer(), request, reply));
    }
    if (!caller.await(reply, deadline.remaining())) {
      throw new NodeFailure("It did not answer in time.", false);
    }
    return caller.join(reply);
  }

  private <T> void deliver(
      NodeAddress address,
      Computer caller,
      Function<Server, T> request,
      CompletableFuture<T> reply) {
    Listener listener = listeners.get(address);
    if (listener == null) {
      reply.completeExceptionally(new NodeFailure("The connection failed: it was reset.", false));
      return;
    }
    listener
        .process()
        .callBack(
            Duration.ZERO,
            () -> {
              Computer server = listener.process().computer();
              try {
                T answer =
                    request.apply(
                        impostors
                            .getOrDefault(address, UnaryOperator.identity())
                            .apply(listener.server()));
                wires.trace().add(answer.hashCode());
                send(server, caller, () -> reply.complete(answer));
              } catch (NodeFailure e) {
                send(server, caller, () -> reply.completeExceptionally(e));
              }
            });
  }

  private void send(Computer from, Computer to, Runnable arrival) {
    if (from == to) {
      wires.callBack(latency.dividedBy(10), arrival);
    } else if (isOpen(from, to) && random.nextDouble() >= weather.loss()) {
      wires.callBack(random.nextDouble() < weather.delay() ? longDelay() : usualDelay(), arrival);
      if (random.nextDouble() < weather.repeat()) {
        wires.callBack(longDelay(), arrival);
      }
    }
  }

  private boolean isOpen(Computer from, Computer to) {
    return cuts.isEmpty() || !cuts.containsKey(new Link(from.name(), to.name()));
  }

  private Duration usualDelay() {
    return latency.dividedBy(2).plusNanos(random.nextLong(latency.toNanos()));
  }

  private Duration longDelay() {
    return Duration.ofNanos((long) (Math.pow(random.nextDouble(), 3) * LONGEST_DELAY.toNanos()))
        .plus(latency);
  }

  private static NodeFailure refused() {
    return new NodeFailure("Nothing accepts connections there. Is it running?", false);
  }
}
