package io.quorate.operations.host;

import io.quorate.protocol.InputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** A node's ports. The engine's end in 56, 57 and 58, as its defaults do. */
public record Ports(int base) {
  /** Gives the ports at which the engine listens and looks by default. */
  public static final int ENGINE_DEFAULT = 26_600;

  public Ports {
    if (base < 1_024 || base > 65_535 - 59) {
      throw new InputException(
          "That base port would put a node's ports at %d and above. They must lie from 1,079 to"
              + " 65,535.",
          base + 55L);
    }
  }

  public int p2p() {
    return base + 56;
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

  public OptionalInt firstTaken() {
    return IntStream.of(p2p(), rpc(), abci(), metrics()).filter(port -> !isFree(port)).findFirst();
  }

  public static boolean isFree(int port) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  /** Connects rather than binds, which could take the port from a process that is about to. */
  public static boolean accepts(SocketAddress address) {
    try (SocketChannel probe = SocketChannel.open(address)) {
      return probe.isConnected();
    } catch (IOException closed) {
      return false;
    }
  }
}
