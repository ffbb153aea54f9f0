package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.Quorate;
import io.quorate.client.UnreachableException;
import io.quorate.discovery.AgentSettings;
import io.quorate.discovery.Topology;
import io.quorate.operations.node.AggregatorHome;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.NodeAttribute;
import io.quorate.proxy.discovery.SearchEnd;
import io.quorate.proxy.discovery.SearchTerm;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.HttpTransport;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/**
 * The local cluster's directory, and the paper's chain of five groups, of which the last has two
 * aggregators.
 */
class DirectoryIT {
  @AutoClose private TestCluster cluster;
  private User user;
  private final List<Process> processes = new ArrayList<>();

  @BeforeEach
  void makeUser(TestInfo story) {
    cluster = new TestCluster("directory-" + story.getTestMethod().orElseThrow().getName());
    user = cluster.user;
  }

  @AfterEach
  void endProcesses() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Test
  void aQueryCrossesTheChainOfFive() throws Exception {
    cluster.up("--nodes", 1);
    int base = FreePorts.base();
    List<AggregatorHome> homes =
        IntStream.range(0, 6)
            .mapToObj(i -> new AggregatorHome(user.file("aggregator" + i)))
            .toList();
    List<Topology.Peer> peers =
        IntStream.range(0, 6)
            .mapToObj(
                i ->
                    new Topology.Peer(
                        NodeAddress.loopback(base + 100 * i + 57), homes.get(i).key().publicKey()))
            .toList();
    SigningKey node = cluster.validatorKey(1);
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<Topology.Group> groups =
          IntStream.range(0, 5)
              .mapToObj(
                  i ->
                      new Topology.Group(
                          "g" + i,
                          peers.subList(i, i < 4 ? i + 1 : 6),
                          i < 4 ? List.of() : List.of(node.publicKey()),
                          i == 0 ? List.of() : List.of("g" + (i - 1))))
              .toList();
      for (int i = 0; i < 6; i++) {
        // The last aggregator knows only its neighbour, so its results must go back along the
        // chain.
        new Topology(
                i < 5
                    ? groups
                    : List.of(
                        new Topology.Group("g3", peers.subList(3, 4), List.of(), List.of()),
                        groups.get(4)))
            .write(homes.get(i).network());
        processes.add(
            user.spawn(
                "./quorate directory serve --dir " + homes.get(i).folder(),
                homes.get(i).daemon().log()));
      }
      user.run(
              "directory",
              "join",
              peers.get(4).address(),
              peers.get(5).address(),
              "--valid",
              "8s",
              "--dir",
              cluster.node(1).folder())
          .ok();
      user.run(
              "directory",
              "publish",
              "region",
              "far end",
              "--keyword",
              "europe",
              "--dir",
              cluster.node(1).folder())
          .ok();
      try (DiscoveryClient near = client(peers.get(0));
          DiscoveryClient fourth = client(peers.get(4));
          DiscoveryClient fifth = client(peers.get(5))) {
        Stream.of(fourth, fifth, near).forEach(directory -> awaitFound(directory, "europe", 1));
        assertThat(
                user.run(
                        "find",
                        "region=europe",
                        "diskSpace>1M",
                        "--directory",
                        peers.get(0).address())
                    .ok()
                    .out())
            .contains(
                "NODE: " + node.publicKey(), "region=\"far end\"", "FOUND: 1", "END: complete");
        assertThat(near.find(List.of(), 1, User.PATIENCE, announcement -> {}))
            .isEqualTo(SearchEnd.LIMIT);

        Announcement forged =
            Announcement.sign(
                List.of(new NodeAttribute("forged", "yes", List.of(), 0)),
                Instant.now(),
                Announcement.LONGEST,
                cluster.admin());
        assertThat(refusal(peers.get(4), "records", forged.signed())).contains("is not listed");
        assertThat(
                refusal(
                    peers.get(4),
                    "records",
                    forged
                        .signed()
                        .<ObjectNode>deepCopy()
                        .put("signer", node.publicKey().toString())))
            .contains("signature is not valid");
        Stream.of("index", "query", "results")
            .forEach(
                route ->
                    assertThat(refusal(peers.get(1), route, forged.signed()))
                        .contains("is not listed"));
        assertThat(count(near, "forged")).isZero();

        processes.get(4).destroyForcibly().onExit().join();
        assertThat(Stream.generate(() -> count(near, "europe")).limit(4)).containsOnly(1);

        var mute =
            new Topology.Group(
                "mute",
                List.of(
                    new Topology.Peer(
                        NodeAddress.loopback(silent.getLocalPort()), cluster.admin().publicKey())),
                List.of(),
                List.of("g0"));
        new Topology(Stream.concat(groups.stream(), Stream.of(mute)).toList())
            .write(homes.get(0).network());
        List<Announcement> found = new ArrayList<>();
        User.patiently()
            .until(
                () -> {
                  found.clear();
                  return near.find(List.of(), 10, User.PATIENCE, found::add) == SearchEnd.PARTIAL;
                });
        assertThat(found).as("a silent neighbour costs only time").hasSize(1);
        new Topology(groups).write(homes.get(0).network());

        user.run("directory", "withdraw", "region", "--dir", cluster.node(1).folder()).ok();
        awaitFound(fifth, "europe", 0);
        awaitFound(fifth, "chain", 1);
        cluster.kill(cluster.cluster.nodes());
        awaitFound(fifth, "chain", 0);
      }
    }
  }

  @Test
  void clientsAndNewNodesNeedNoListOfNodes() throws Exception {
    cluster.up("--nodes", 1, "--directory", "--open");
    long early = cluster.write("a=first").height();
    NodeAddress address = cluster.cluster.directory().orElseThrow().address();
    User guest = new User("directory-guest");
    try (DiscoveryClient directory =
            new DiscoveryClient(List.of(address), RpcCredentials.NONE, Environment.SYSTEM);
        Relay door = new Relay(cluster.node(1).ports().rpc())) {
      publishAt(directory, NodeAddress.loopback(door.port()));
      guest.run("trust", "--genesis", cluster.cluster.genesis(), "--directory", address).ok();
      assertThat(guest.run("get", "a", "--raw").ok().out()).isEqualTo("first");
      try (Quorate client =
          Quorate.builder()
              .home(guest.home.folder())
              .timeout(TestCluster.PATIENT.timeout())
              .connect()) {
        client.put("a", "second");
        door.cut();
        publishAt(directory, cluster.rpc(1));
        client.put("a", "third");
        assertThat(client.get("a")).contains(Bytes.utf8("third"));
      }

      try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
        Profile lost =
            Profile.fresh(GenesisFile.trust(cluster.cluster.genesis()), Instant.now())
                .reaching(
                    IntStream.rangeClosed(1, 5)
                        .mapToObj(
                            i ->
                                NodeAddress.parse(
                                    "http://127.0.0.1:" + silent.getLocalPort() + "/" + i))
                        .toList());
        try (ChainClient chain =
            new ChainClient(
                guest.file("no-profile"), lost.finding(List.of(address)), ClientSettings.DEFAULT)) {
          assertThat(chain.read().get(KeyPath.parse("a")))
              .as("though all that it knew are silent")
              .contains(Bytes.utf8("third"));
        }
      }

      IntStream.range(0, 12).forEach(i -> cluster.write("b=" + i));
      awaitFound(directory, "snapshots=yes", 1);
      NodeHome joiner = new NodeHome(guest.file("node"));
      guest
          .run(
              "node",
              "init",
              "--genesis",
              cluster.cluster.genesis(),
              "--directory",
              address,
              "--sync",
              "--base-port",
              cluster.basePort + 300)
          .ok();
      processes.add(guest.spawn("./quorate node", guest.file("app.log")));
      processes.add(
          guest.spawn("./quorate engine node --home " + joiner.folder(), guest.file("engine.log")));
      Web.awaitHealthy(joiner);
      assertThat(guest.run("get", "a", "--height", early).exits(5).line("BAD")).contains("pruned");
      guest.run("trust", "--directory", address).ok();
      assertThat(guest.run("get", "a", "--height", early, "--raw").ok().out()).isEqualTo("first");
    }
    try (TestGateway gateway = new TestGateway(cluster, "")) {
      assertThat(
              gateway
                  .get("/v1/directory?term=height%3E1&term=memory")
                  .at("/nodes/0/records/endpoint")
                  .asText())
          .isEqualTo(cluster.rpc(1).toString());
    }
  }

  private void publishAt(DiscoveryClient directory, NodeAddress endpoint) {
    AgentSettings before = cluster.node(1).agent().orElseThrow();
    new AgentSettings(before.aggregators(), endpoint, before.valid(), List.of())
        .write(cluster.node(1).agentFile());
    awaitFound(directory, "endpoint=" + endpoint, 1);
  }

  private static DiscoveryClient client(Topology.Peer aggregator) {
    return new DiscoveryClient(
        List.of(aggregator.address()), RpcCredentials.NONE, Environment.SYSTEM);
  }

  private static int count(DiscoveryClient directory, String condition) {
    List<Announcement> found = new ArrayList<>();
    return directory.find(SearchTerm.parse(List.of(condition)), 10, User.PATIENCE, found::add)
            == SearchEnd.COMPLETE
        ? found.size()
        : -1;
  }

  private static void awaitFound(DiscoveryClient directory, String condition, int nodes) {
    User.patiently()
        .ignoreExceptionsInstanceOf(UnreachableException.class)
        .until(() -> count(directory, condition) == nodes);
  }

  private static String refusal(Topology.Peer aggregator, String route, JsonNode body) {
    try (Transport transport = new HttpTransport(List.of(), RpcCredentials.NONE)) {
      return catchThrowable(
              () ->
                  transport.lines(
                      aggregator.address(),
                      "v1/" + route,
                      body,
                      User.PATIENCE,
                      Environment.SYSTEM.deadline(User.PATIENCE),
                      line -> {}))
          .getMessage();
    }
  }
}
