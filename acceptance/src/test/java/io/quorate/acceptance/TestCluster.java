package io.quorate.acceptance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.cli.local.Cluster;
import io.quorate.cli.local.NewChain;
import io.quorate.cli.local.NodeHome;
import io.quorate.cli.local.Ports;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Settings;
import io.quorate.proxy.Writer;
import io.quorate.proxy.Written;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A user's local cluster on free ports. Closing it ends its processes. */
final class TestCluster implements AutoCloseable {
  static final Settings PATIENT = Settings.DEFAULT.withTimeout(Duration.ofSeconds(60));

  final User user;
  final int basePort = freeBasePort();
  final Cluster cluster;
  private final Thread cleanUp = new Thread(this::stop);

  TestCluster(String name) {
    user = new User(name);
    user.variables.put("QUORATE_BASE_PORT", Integer.toString(basePort));
    cluster = new Cluster(user.home, System.out::println);
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  /** Finds room for five nodes, below the ports that Linux gives to outgoing connections. */
  static int freeBasePort() {
    return new Random()
        .ints(10_000, 25_000)
        .filter(
            base ->
                IntStream.rangeClosed(0, 5)
                        .allMatch(n -> new Ports(base + 100 * n).firstTaken().isEmpty())
                    && Ports.isFree(base + 80))
        .findFirst()
        .orElseThrow();
  }

  @CanIgnoreReturnValue
  TestCluster up(Object... options) {
    user.run(Stream.concat(Stream.of("cluster", "up"), Stream.of(options)).toArray()).ok();
    return this;
  }

  NodeHome node(int number) {
    return cluster.nodes().get(number - 1);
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
    return Json.read(
        node(number).folder().resolve("config/priv_validator_key.json"),
        "key",
        json -> new SigningKey(Json.base64(json.path("priv_key"), "value").slice(0, 32)));
  }

  /** Applies statements as one command. */
  @CanIgnoreReturnValue
  Written write(String... statements) {
    try (Proxy proxy = user.proxy(PATIENT);
        Writer writer = proxy.writer(admin())) {
      return writer.write(command(statements)).orThrow();
    }
  }

  static Command command(String... statements) {
    return Command.of(Stream.of(statements).map(Language::statement).toArray(Statement[]::new));
  }

  /** As kill -9, to every process of the nodes at once. */
  void kill(List<NodeHome> nodes) {
    nodes.stream()
        .flatMap(node -> Stream.of(node.app(), node.engine()))
        .flatMap(daemon -> daemon.process().stream())
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
    User.patiently()
        .until(
            () ->
                nodes.stream()
                    .allMatch(
                        node ->
                            node.app().process().isEmpty() && node.engine().process().isEmpty()));
  }

  private void stop() {
    if (cluster.exists()) {
      cluster.stop(cluster.nodes());
    }
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
  }
}
