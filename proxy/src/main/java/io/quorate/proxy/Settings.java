package io.quorate.proxy;

import io.quorate.protocol.Limits;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How a proxy behaves.
 *
 * @param nodes the nodes to ask; if empty, the profile's
 * @param timeout how long a read, a page or a write may take
 * @param maxAge how old the header under a read may be
 * @param lifetime how long after signing an envelope may still run
 * @param safeguards what to do about a dishonest quorum; where it is silent, the profile's
 */
public record Settings(
    List<NodeAddress> nodes,
    Duration timeout,
    Duration maxAge,
    Duration lifetime,
    Clock clock,
    Safeguards safeguards) {
  public static final Settings DEFAULT =
      new Settings(
          List.of(),
          Duration.ofSeconds(10),
          Duration.ofSeconds(60),
          Duration.ofSeconds(30),
          Clock.systemUTC(),
          Safeguards.NONE);

  /** Leaves a minute for the difference between the client's clock and a node's. */
  private static final Duration LONGEST_LIFETIME = Duration.ofSeconds(Limits.LIFETIME_SECONDS - 60);

  public Settings {
    nodes = List.copyOf(nodes);
  }

  public Settings withNodes(List<NodeAddress> only) {
    return new Settings(only, timeout, maxAge, lifetime, clock, safeguards);
  }

  /** Also lets an envelope live for as long as its caller waits. */
  public Settings withTimeout(Duration wait) {
    return new Settings(
        nodes,
        wait,
        maxAge,
        Collections.min(List.of(Collections.max(List.of(lifetime, wait)), LONGEST_LIFETIME)),
        clock,
        safeguards);
  }

  public Settings withMaxAge(Duration age) {
    return new Settings(nodes, timeout, age, lifetime, clock, safeguards);
  }

  public Settings withLifetime(Duration span) {
    return new Settings(nodes, timeout, maxAge, span, clock, safeguards);
  }

  public Settings withClock(Clock other) {
    return new Settings(nodes, timeout, maxAge, lifetime, other, safeguards);
  }

  public Settings withSafeguards(Safeguards other) {
    return new Settings(nodes, timeout, maxAge, lifetime, clock, other);
  }
}
