package io.quorate.proxy.chain;

import io.quorate.protocol.Limits;
import io.quorate.proxy.Environment;
import io.quorate.proxy.profile.Safeguards;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How a client behaves.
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
    Environment environment,
    Safeguards safeguards) {
  public static final ClientSettings DEFAULT =
      new ClientSettings(
          List.of(),
          Duration.ofSeconds(10),
          false,
          Duration.ofSeconds(60),
          Environment.SYSTEM,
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
    return new ClientSettings(only, timeout, stale, maxAge, environment, safeguards);
  }

  public ClientSettings withTimeout(Duration wait) {
    return new ClientSettings(nodes, wait, stale, maxAge, environment, safeguards);
  }

  public ClientSettings withStale(boolean allowed) {
    return new ClientSettings(nodes, timeout, allowed, maxAge, environment, safeguards);
  }

  public ClientSettings withMaxAge(Duration age) {
    return new ClientSettings(nodes, timeout, stale, age, environment, safeguards);
  }

  public ClientSettings withEnvironment(Environment other) {
    return new ClientSettings(nodes, timeout, stale, maxAge, other, safeguards);
  }

  public ClientSettings withSafeguards(Safeguards other) {
    return new ClientSettings(nodes, timeout, stale, maxAge, environment, other);
  }
}
