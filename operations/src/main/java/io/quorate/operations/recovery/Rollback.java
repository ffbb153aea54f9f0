package io.quorate.operations.recovery;

import io.quorate.monitor.Incident;
import io.quorate.operations.host.Host;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.Store;
import java.time.Duration;
import java.util.List;

/**
 * Takes a stopped node back by one block, which it runs again when it starts. A node halts at its
 * first wrong block, so one is enough.
 */
public final class Rollback {

  private Rollback() {}

  /**
   * Returns the height that the node is then at. After a crash in between, running it again
   * finishes the job.
   */
  public static long run(NodeHome node, Host host) {
    node.checkStopped(host);
    try (Store store = host.openStore(node.store())) {
      long height =
          store
              .newest()
              .orElseThrow(
                  () -> new InputException("The node in %s has run no block yet.", node.folder()))
              .height();
      node.markRepaired(Math.max(height, clusterHeight(node, host)));
      long kept = host.rollBackEngine(node.folder());
      Incident.reportAfter(node.monitor(), kept + 1);
      store.discardFrom(kept + 1);
      return kept;
    }
  }

  /** The peers' word is enough here, as it only decides how long a drill stays quiet. */
  private static long clusterHeight(NodeHome node, Host host) {
    List<NodeAddress> peers = node.settings().peers();
    if (peers.isEmpty()) {
      return 0;
    }
    try (NodePool nodes = node.settings().connect(peers, Duration.ofSeconds(2), host)) {
      return peers.stream()
          .flatMap(peer -> nodes.tryOnly(peer, EngineRpc::newestHeader).stream())
          .mapToLong(signed -> signed.getHeader().getHeight())
          .max()
          .orElse(0);
    }
  }
}
