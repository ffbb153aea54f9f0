package io.quorate.operations.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.monitor.Incident;
import io.quorate.operations.host.EngineBinary;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes a stopped node back by one block, which it runs again when it starts. A node halts at its
 * first wrong block, so one is enough.
 */
public final class Rollback {
  private static final Pattern DONE = Pattern.compile("Rolled back state to height ([0-9]+)");

  private Rollback() {}

  /**
   * Returns the height that the node is then at. After a crash in between, running it again
   * finishes the job.
   */
  public static long run(NodeHome node, Path engine) {
    node.checkStopped();
    try (Store store = Store.open(node.store())) {
      long height =
          store
              .newest()
              .orElseThrow(
                  () -> new InputException("The node in %s has run no block yet.", node.folder()))
              .height();
      node.markRepaired(Math.max(height, clusterHeight(node)));
      long kept = rollBackEngine(node, engine);
      Incident.reportAfter(node.monitor(), kept + 1);
      store.discardFrom(kept + 1);
      return kept;
    }
  }

  /** The peers' word is enough here, as it only decides how long a drill stays quiet. */
  private static long clusterHeight(NodeHome node) {
    List<NodeAddress> peers = node.settings().peers();
    if (peers.isEmpty()) {
      return 0;
    }
    try (NodePool nodes = node.settings().connect(peers, Duration.ofSeconds(2))) {
      return peers.stream()
          .flatMap(peer -> nodes.tryOnly(peer, EngineRpc::newestHeader).stream())
          .mapToLong(signed -> signed.getHeader().getHeight())
          .max()
          .orElse(0);
    }
  }

  private static long rollBackEngine(NodeHome node, Path engine) {
    try {
      Process process =
          EngineBinary.command(engine, List.of("rollback", "--home", node.folder().toString()))
              .redirectErrorStream(true)
              .start();
      String said = new String(process.getInputStream().readAllBytes(), UTF_8);
      Matcher done = DONE.matcher(said);
      if (process.onExit().join().exitValue() != 0 || !done.find()) {
        throw new InputException(
            "The engine did not roll back, and the store is untouched. It says: %s",
            Printable.brief(said.strip()));
      }
      return Long.parseLong(done.group(1));
    } catch (IOException e) {
      throw Disk.failed("run", engine, e);
    }
  }
}
