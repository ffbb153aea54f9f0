package io.quorate.operations.node;

import io.quorate.operations.host.Host;
import io.quorate.protocol.light.Shard;

/** Makes the ids of new chains. */
public final class ChainIds {
  private static final int RANDOM_BYTES = 6;

  private ChainIds() {}

  public static String fresh(Host host) {
    return "quorate-" + host.environment().randomBytes(RANDOM_BYTES).hex();
  }

  /** Returns an id for a chain that takes over from another, as the same shard if that is one. */
  public static String after(String predecessor, Host host) {
    return fresh(host) + Shard.suffix(Shard.numberOf(predecessor));
  }
}
