package io.quorate.cli.local;

import io.quorate.client.UnreachableException;
import io.quorate.directory.AgentSettings;
import io.quorate.directory.Network;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.directory.DirectoryClient;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.Pass;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The local cluster's directory: one group with one aggregator. */
public record LocalDirectory(AggregatorHome home, int port) {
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
    new Network(
            Network.read(home.network()).groups().stream()
                .map(
                    group ->
                        !group.name().equals("local")
                            ? group
                            : new Network.Group(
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
    if (home.daemon().process().isEmpty()) {
      if (!Ports.isFree(port)) {
        throw new InputException(
            "Port %d, which the directory needs, is taken. Stop the program that has it.", port);
      }
      home.daemon()
          .start(
              Jvm.server("256m", List.of("directory", "serve", "--dir", home.folder().toString())));
    }
  }

  void awaitReady() {
    Readiness.awaitPort("the cluster", home.daemon(), port);
    try (DirectoryClient client = new DirectoryClient(List.of(address()), Pass.NONE)) {
      if (!Deadline.in(Duration.ofMinutes(1)).await(() -> answers(client))) {
        throw new UnreachableException(
            "The directory was not ready in time. See " + home.daemon().log());
      }
    }
  }

  private static boolean answers(DirectoryClient client) {
    try {
      client.find(List.of(), 1, Duration.ofSeconds(1), card -> {});
      return true;
    } catch (UnreachableException starting) {
      return false;
    }
  }
}
