package io.quorate.monitor;

import io.quorate.protocol.light.Trust;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a monitor runs.
 *
 * @param folder where it keeps its open incident and undelivered reports
 * @param engine the RPC of this node's own engine
 * @param quorumTimeout how long a due block may take
 */
public record MonitorSettings(
    Path folder,
    Trust trust,
    NodeAddress engine,
    List<NodeAddress> peers,
    @Nullable NodeAddress judge,
    Duration quorumTimeout,
    RpcCredentials credentials) {
  public MonitorSettings {
    peers = peers.stream().distinct().filter(peer -> !peer.equals(engine)).toList();
  }

  /** Returns this with other peers if there are any, and another Judge if there is one. */
  public MonitorSettings overriddenBy(
      List<NodeAddress> otherPeers, @Nullable NodeAddress otherJudge) {
    return new MonitorSettings(
        folder,
        trust,
        engine,
        otherPeers.isEmpty() ? peers : otherPeers,
        otherJudge == null ? judge : otherJudge,
        quorumTimeout,
        credentials);
  }
}
