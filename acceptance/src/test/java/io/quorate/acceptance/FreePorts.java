package io.quorate.acceptance;

import io.quorate.operations.host.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Gives stories loopback ports that no other story uses, in this JVM or in another of the same
 * build.
 */
final class FreePorts {
  /** All lie below the ports that Linux gives to outgoing connections. */
  private static final int LOWEST = 10_000;

  private static final int SHARES = 4;
  private static final int SHARE = 5_500;

  /** The ports of nine nodes, their Judge and a gateway lie within this many of their base. */
  private static final int CLUSTER = 1_000;

  /** It is held until the JVM ends, and its position is the number of this JVM's share. */
  private static final java.nio.channels.FileLock CLAIM = claimShare();

  private FreePorts() {}

  static int base() {
    int lowest = LOWEST + SHARE * (int) CLAIM.position();
    return new Random()
        .ints(lowest, lowest + SHARE - CLUSTER)
        .filter(
            base ->
                IntStream.rangeClosed(0, 9)
                        .allMatch(n -> new Ports(base + 100 * n).firstTaken(Testbed.HOST).isEmpty())
                    && Testbed.HOST.isFree(base + 70)
                    && Testbed.HOST.isFree(base + 80))
        .findFirst()
        .orElseThrow();
  }

  private static java.nio.channels.FileLock claimShare() {
    try {
      var claims =
          java.nio.channels.FileChannel.open(
              Files.createDirectories(User.CHECKOUT.resolve("acceptance/target"))
                  .resolve("ports.lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE);
      for (int share = 0; share < SHARES; share++) {
        var claim = claims.tryLock(share, 1, false);
        if (claim != null) {
          return claim;
        }
      }
      throw new IllegalStateException("More than " + SHARES + " JVMs run stories at once.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
