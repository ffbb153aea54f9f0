package io.quorate.operations.node;

import io.quorate.discovery.Topology;
import io.quorate.operations.host.Daemon;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.Environment;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;

/** An aggregator's folder: its key and its network file. */
public record AggregatorHome(Path folder) {
  public static final String NAME = "directory";

  public Path network() {
    return folder.resolve("network.json");
  }

  /** Makes the key if there is none. */
  public SigningKey key() {
    return new Home(folder).ensureKey("aggregator", Environment.SYSTEM);
  }

  /** Writes a network of one group. */
  public void write(String group, NodeAddress address, List<PublicKey> nodes) {
    new Topology(
            List.of(
                new Topology.Group(
                    group,
                    List.of(new Topology.Peer(address, key().publicKey())),
                    nodes,
                    List.of())))
        .write(network());
  }

  public Daemon daemon() {
    return new Daemon(folder, NAME);
  }
}
