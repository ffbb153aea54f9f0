package io.quorate.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.cli.load.LoadDriver;
import io.quorate.cli.load.SingleTransactions;
import io.quorate.cli.load.Workload;
import io.quorate.cli.load.Workloads;
import io.quorate.operations.cluster.Layout;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.host.EngineBinary;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.LocalHost;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Variables;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.runtime.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/**
 * Four validators on loopback: Quorate's, or the same engines and settings with their built-in
 * application.
 */
final class Rig implements AutoCloseable {
  static final Host HOST = new LocalHost(new Variables(System.getenv()), message -> {});
  static final Workloads WORKS = new Workloads(KeyPath.parse("bench"), 100_000, 32);

  final Home home;
  final LocalCluster cluster;
  private final List<Process> engines = new ArrayList<>();
  private final Thread cleanUp = new Thread(this::stop);

  Rig(Path folder, int basePort) {
    home = new Home(folder);
    cluster = new LocalCluster(home, Rig.HOST);
    cluster.init(new Layout(4, basePort, true, false));
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  void startQuorate() {
    cluster.start(cluster.all());
    try (ChainClient chain = connect()) {
      WORKS.fill(chain, key());
    }
  }

  void startEnginesAlone() throws IOException {
    for (NodeHome node : cluster.nodes()) {
      List<String> arguments = new ArrayList<>(node.engineArguments());
      arguments.addAll(List.of("--proxy_app", "persistent_kvstore"));
      engines.add(
          EngineBinary.command(HOST.engine(), arguments)
              .redirectErrorStream(true)
              .redirectOutput(node.engine().log().toFile())
              .start());
    }
    try (ChainClient chain = connect()) {
      if (!Environment.SYSTEM
          .deadline(Duration.ofMinutes(1))
          .await(
              () ->
                  chain.nodes().addresses().stream()
                      .allMatch(
                          node ->
                              chain.nodes().tryOnly(node, EngineRpc::isFollowing).orElse(false)))) {
        throw new IllegalStateException("The engines did not start.");
      }
    }
  }

  LoadDriver.Figures quorate(Workloads.Kind kind, LoadDriver driver) {
    return load(driver, chain -> WORKS.open(kind, chain, this::key));
  }

  /** Sends transactions of 200 bytes, each timed until it is in a block that a header follows. */
  LoadDriver.Figures enginesAlone(LoadDriver driver) {
    return load(driver, chain -> new SingleTransactions(chain, false, Rig::pair));
  }

  /** For one at a time, asking the engine to wait for the block is quicker than reading blocks. */
  LoadDriver.Figures enginesAloneWaiting(LoadDriver driver) {
    return load(
        driver,
        chain ->
            () -> {
              JsonNode reply =
                  chain
                      .nodes()
                      .ask(
                          node ->
                              node.call(
                                  "broadcast_tx_commit", Json.object().put("tx", pair().base64())));
              Deadline deadline = chain.nodes().newDeadline();
              while (chain.nodes().ask(EngineRpc::newestHeader).getHeader().getHeight()
                  <= Json.number(reply, "height")) {
                if (!deadline.pause(Duration.ofMillis(4))) {
                  throw new IllegalStateException("No header followed the block.");
                }
              }
              return CompletableFuture.completedFuture(true);
            });
  }

  private static Bytes pair() {
    Bytes key = Bytes.utf8("bench/" + ThreadLocalRandom.current().nextInt(WORKS.keys()) + "=");
    return key.append(Workloads.letters(200 - key.size()));
  }

  private LoadDriver.Figures load(LoadDriver driver, Function<ChainClient, Workload> open) {
    try (ChainClient chain = connect();
        Workload work = open.apply(chain)) {
      LoadDriver.Figures figures = driver.run(work);
      RuntimeException failure = figures.firstFailure();
      if (failure != null) {
        throw failure;
      }
      return figures;
    }
  }

  private SigningKey key() {
    return home.key(NewChain.ADMIN_KEY);
  }

  private ChainClient connect() {
    return new ChainClient(
        home.profile(LocalCluster.PROFILE),
        ClientSettings.DEFAULT.withTimeout(Duration.ofSeconds(60)));
  }

  private void stop() {
    engines.forEach(engine -> engine.destroyForcibly().onExit().join());
    cluster.delete();
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
  }
}
