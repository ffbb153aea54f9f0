package io.quorate.operations.host;

import io.quorate.protocol.InputException;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** A node's ports. The engine's end in 56, 57 and 58, as its defaults do. */
public record Ports(int base) {
  /** Gives the ports at which the engine listens and looks by default. */
  public static final int ENGINE_DEFAULT = 26_600;

  public Ports {
    if (base < 1_024 || base > 65_535 - 59) {
      throw new InputException(
          "That base port would put a node's ports at %d and above. They must lie from 1,078 to"
              + " 65,535.",
          base + 54L);
    }
  }

  public int p2p() {
    return base + 56;
  }

  /**
   * Returns a host with the port that peers dial: the one that it has already, or else this node's.
   */
  public String p2pAt(String host) {
    return host.contains(":") ? host : host + ":" + p2p();
  }

  public int rpc() {
    return base + 57;
  }

  public int abci() {
    return base + 58;
  }

  public int metrics() {
    return base + 59;
  }

  /** Used only during a state sync. */
  public int relay() {
    return base + 55;
  }

  /** Where the engine listens on loopback, if its node carries its links to other machines. */
  public int linkedEngine() {
    return base + 54;
  }

  public OptionalInt firstTaken(Host host) {
    return IntStream.of(p2p(), rpc(), abci(), metrics())
        .filter(port -> !host.isFree(port))
        .findFirst();
  }
}
