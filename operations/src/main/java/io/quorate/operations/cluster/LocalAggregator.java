package io.quorate.operations.cluster;

import io.quorate.client.UnreachableException;
import io.quorate.discovery.AgentSettings;
import io.quorate.discovery.Topology;
import io.quorate.operations.host.Host;
import io.quorate.operations.node.AggregatorHome;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The local cluster's directory: one group with one aggregator. */
public record LocalAggregator(AggregatorHome home, int port, Host host) {
  public NodeAddress address() {
    return NodeAddress.loopback(port);
  }

  /**
   * Lists these nodes, and has them publish here. What else the user has put into the network file
   * stays.
   */
  void enrol(List<NodeHome> nodes) {
    List<PublicKey> keys = nodes.stream().map(node -> node.validatorKey().publicKey()).toList();
    if (!Files.exists(home.network())) {
      home.write("local", address(), keys);
    }
    new Topology(
            Topology.read(home.network()).groups().stream()
                .map(
                    group ->
                        !group.name().equals("local")
                            ? group
                            : new Topology.Group(
                                group.name(),
                                group.aggregators(),
                                Stream.concat(group.nodes().stream(), keys.stream())
                                    .distinct()
                                    .toList(),
                                group.neighbours()))
                .toList())
        .write(home.network());
    nodes.stream()
        .filter(node -> node.agent().isEmpty())
        .forEach(
            node ->
                new AgentSettings(
                        List.of(address()), node.rpc(), AgentSettings.USUAL_VALIDITY, List.of())
                    .write(node.agentFile()));
  }

  /** Starts it unless it runs, and returns without waiting. */
  void launch() {
    if (!host.isRunning(home.daemon())) {
      if (!host.isFree(port)) {
        throw new InputException(
            "Port %d, which the directory needs, is taken. Stop the program that has it.", port);
      }
      host.startServer(
          home.daemon(), "256m", List.of("directory", "serve", "--dir", home.folder().toString()));
    }
  }

  void awaitReady() {
    Readiness.awaitPort("the cluster", home.daemon(), port, host);
    try (DiscoveryClient client =
        new DiscoveryClient(List.of(address()), RpcCredentials.NONE, host.environment())) {
      if (!host.environment().deadline(Duration.ofMinutes(1)).await(() -> answers(client))) {
        throw new UnreachableException(
            "The directory was not ready in time. See " + home.daemon().log());
      }
    }
  }

  private static boolean answers(DiscoveryClient client) {
    try {
      client.find(List.of(), 1, Duration.ofSeconds(1), announcement -> {});
      return true;
    } catch (UnreachableException starting) {
      return false;
    }
  }
}
