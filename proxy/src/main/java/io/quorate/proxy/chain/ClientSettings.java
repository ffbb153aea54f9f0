package io.quorate.proxy.chain;

import io.quorate.protocol.Limits;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How a proxy behaves.
 *
 * @param nodes the nodes to ask; if empty, the profile's
 * @param timeout how long a read or a page may take, and how long a write lives
 * @param stale whether a read takes any state of a bounded age, and so may miss finished writes
 * @param maxAge how old the header under a stale read may be
 * @param safeguards what to do about a dishonest quorum; where it is silent, the profile's
 */
public record ClientSettings(
    List<NodeAddress> nodes,
    Duration timeout,
    boolean stale,
    Duration maxAge,
    Clock clock,
    Safeguards safeguards) {
  public static final ClientSettings DEFAULT =
      new ClientSettings(
          List.of(),
          Duration.ofSeconds(10),
          false,
          Duration.ofSeconds(60),
          Clock.systemUTC(),
          Safeguards.NONE);

  /** Leaves a minute for the difference between the validators' clocks. */
  private static final Duration LONGEST_LIFETIME = Duration.ofSeconds(Limits.LIFETIME_SECONDS - 60);

  public ClientSettings {
    nodes = List.copyOf(nodes);
  }

  /** Returns how long after signing an envelope may still run: no longer than its caller waits. */
  public Duration lifetime() {
    return Collections.min(List.of(timeout, LONGEST_LIFETIME));
  }

  public ClientSettings withNodes(List<NodeAddress> only) {
    return new ClientSettings(only, timeout, stale, maxAge, clock, safeguards);
  }

  public ClientSettings withTimeout(Duration wait) {
    return new ClientSettings(nodes, wait, stale, maxAge, clock, safeguards);
  }

  public ClientSettings withStale(boolean allowed) {
    return new ClientSettings(nodes, timeout, allowed, maxAge, clock, safeguards);
  }

  public ClientSettings withMaxAge(Duration age) {
    return new ClientSettings(nodes, timeout, stale, age, clock, safeguards);
  }

  public ClientSettings withClock(Clock other) {
    return new ClientSettings(nodes, timeout, stale, maxAge, other, safeguards);
  }

  public ClientSettings withSafeguards(Safeguards other) {
    return new ClientSettings(nodes, timeout, stale, maxAge, clock, other);
  }
}
