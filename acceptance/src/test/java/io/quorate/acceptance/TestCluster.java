package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.tree.ClientBuilder;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.simulation.world.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A user's local cluster on free ports. Closing it ends its processes. */
final class TestCluster implements AutoCloseable {
  static final ClientSettings PATIENT = Testbed.SETTINGS.withTimeout(Duration.ofSeconds(60));

  static {
    if (Testbed.WORLD.isEmpty()) {
      Disk.locked(
          User.CHECKOUT.resolve("acceptance/target/archive.lock"), TestCluster::archiveClasses);
    }
  }

  final User user;
  final int basePort = FreePorts.base();
  final LocalCluster cluster;
  private final Thread cleanUp = new Thread(this::stop);

  TestCluster(String name) {
    user = new User(name);
    user.variables.put("QUORATE_BASE_PORT", Integer.toString(basePort));
    cluster = new LocalCluster(user.home, Testbed.HOST);
    if (Testbed.WORLD.isEmpty()) {
      Runtime.getRuntime().addShutdownHook(cleanUp);
    }
  }

  /**
   * Runs one demo, from which the launcher makes its archive of classes. Every later process then
   * starts sooner.
   */
  private static void archiveClasses() {
    Path jar = User.CHECKOUT.resolve("cli/target/quorate.jar");
    if (jar.resolveSibling("quorate.jsa").toFile().lastModified() <= jar.toFile().lastModified()) {
      try (TestCluster first = new TestCluster("archive")) {
        first.user.run("demo", "--nodes", 1).ok();
        first.user.run("cluster", "stop").ok();
      }
    }
  }

  @CanIgnoreReturnValue
  TestCluster up(Object... options) {
    user.run(Stream.concat(Stream.of("cluster", "up"), Stream.of(options)).toArray()).ok();
    return this;
  }

  /** As {@link #up}, with the genesis that the first release would have written. */
  TestCluster upOnFirstRules(Object... options) {
    user.run(Stream.concat(Stream.of("cluster", "init"), Stream.of(options)).toArray()).ok();
    Installation.foundOnFirstRules(cluster);
    return up();
  }

  /** Makes a cluster that prunes after seconds, and not after a minute. */
  void initPruning(Object... options) {
    user.run(
            Stream.concat(Stream.of("cluster", "init", "--keep", 10), Stream.of(options)).toArray())
        .ok();
    ObjectNode genesis = GenesisFile.json(cluster.genesis());
    genesis
        .withObject("/consensus_params/evidence")
        .put("max_age_num_blocks", "10")
        .put("max_age_duration", "2000000000");
    Stream.concat(Stream.of(cluster.genesis()), cluster.nodes().stream().map(NodeHome::genesis))
        .forEach(file -> Disk.write(file, genesis));
  }

  NodeHome node(int number) {
    return cluster.node(number);
  }

  NodeAddress rpc(int number) {
    return node(number).rpc();
  }

  /** Returns a new user who trusts this cluster's genesis. */
  User guest(String name, Object... options) {
    User guest = new User(name);
    guest
        .run(
            Stream.concat(
                    Stream.of("trust", "--genesis", cluster.genesis(), "--node", rpc(1)),
                    Stream.of(options))
                .toArray())
        .ok();
    return guest;
  }

  SigningKey admin() {
    return user.home.key(NewChain.ADMIN_KEY);
  }

  SigningKey validatorKey(int number) {
    return node(number).validatorKey();
  }

  /** Applies statements as one command. */
  @CanIgnoreReturnValue
  ProvedWrite write(String... statements) {
    try (ChainClient chain = user.chain(PATIENT);
        ChainWriter writer = chain.writer(admin())) {
      return writer.write(command(statements)).orThrow();
    }
  }

  static Command command(String... statements) {
    return Command.of(Stream.of(statements).map(Language::statement).toArray(Statement[]::new));
  }

  /** As kill -9, to every process of the nodes at once. */
  void kill(List<NodeHome> nodes) {
    kill(
        nodes.stream()
            .flatMap(node -> Stream.of(node.app(), node.engine()))
            .toArray(Daemon[]::new));
  }

  void kill(Daemon... daemons) {
    Stream.of(daemons).forEach(Testbed::kill);
    User.patiently().until(() -> Stream.of(daemons).noneMatch(Testbed.HOST::isRunning));
  }

  TreeClient tree() {
    return client().profile(LocalCluster.PROFILE).connect();
  }

  ClientBuilder client() {
    return new ClientBuilder().home(user.home.folder()).settings(PATIENT);
  }

  JudgeClient judge() {
    return new JudgeClient(
        cluster.judge().address(), User.PATIENCE, RpcCredentials.NONE, Testbed.ENVIRONMENT);
  }

  List<JsonNode> cases() {
    try (JudgeClient judge = judge()) {
      return judge.cases(Map.of());
    }
  }

  /** Waits for a case that was opened after the given moment and has this kind and status. */
  @CanIgnoreReturnValue
  JsonNode awaitCase(Instant since, String kind, String status) {
    return User.patiently()
        .until(
            () ->
                cases().stream()
                    .filter(
                        found ->
                            found.path("kind").asText().equals(kind)
                                && found.path("status").asText().equals(status)
                                && Json.time(found, "openedAt").isAfter(since))
                    .findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  /**
   * Returns the open case that a write led to, which on virtual time the Judge must have reached
   * within ten seconds of it. On a real machine that depends on its load, and is only printed.
   */
  JsonNode verdictOn(Instant write, String kind) {
    JsonNode found = awaitCase(write, kind, "open");
    Duration delay = Duration.between(write, Json.time(found, "openedAt"));
    System.out.println(
        "The verdict '" + kind + "' came " + delay.toMillis() + " ms after the write.");
    if (Testbed.WORLD.isPresent()) {
      assertThat(delay).isLessThan(Duration.ofSeconds(10));
    }
    return found;
  }

  String log(int node) throws IOException {
    return Files.readString(node(node).app().log());
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  private void stop() {
    if (cluster.exists()) {
      cluster.stop(cluster.all());
    }
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
  }
}
