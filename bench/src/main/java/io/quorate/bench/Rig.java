package io.quorate.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.cli.load.Driver;
import io.quorate.cli.load.Singles;
import io.quorate.cli.load.Work;
import io.quorate.cli.load.Works;
import io.quorate.cli.local.Cluster;
import io.quorate.cli.local.Engine;
import io.quorate.cli.local.Layout;
import io.quorate.cli.local.NewChain;
import io.quorate.cli.local.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.state.KeyPath;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Settings;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.EngineRpc;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Four validators on loopback: Quorate's, or the same engines and settings with their built-in
 * application.
 */
final class Rig implements AutoCloseable {
  static final Works WORKS = new Works(KeyPath.parse("bench"), 100_000, 32);

  final Home home;
  final Cluster cluster;
  private final List<Process> engines = new ArrayList<>();
  private final Thread cleanUp = new Thread(this::stop);

  Rig(Path folder, int basePort) {
    home = new Home(folder);
    cluster = new Cluster(home, message -> {});
    cluster.init(new Layout(4, basePort, true, false));
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  void startQuorate() {
    cluster.start(cluster.all());
    try (Proxy proxy = connect()) {
      WORKS.fill(proxy, key());
    }
  }

  void startEnginesAlone() throws IOException {
    for (NodeHome node : cluster.nodes()) {
      List<String> arguments = new ArrayList<>(node.engineArguments());
      arguments.addAll(List.of("--proxy_app", "persistent_kvstore"));
      engines.add(
          Engine.command(Engine.binary(System.err::println), arguments)
              .redirectErrorStream(true)
              .redirectOutput(node.engine().log().toFile())
              .start());
    }
    try (Proxy proxy = connect()) {
      if (!Deadline.in(Duration.ofMinutes(1))
          .await(
              () ->
                  proxy.nodes().addresses().stream()
                      .allMatch(
                          node ->
                              proxy.nodes().tryOnly(node, EngineRpc::isFollowing).orElse(false)))) {
        throw new IllegalStateException("The engines did not start.");
      }
    }
  }

  Driver.Figures quorate(Works.Kind kind, Driver driver) {
    return load(driver, proxy -> WORKS.open(kind, proxy, this::key));
  }

  /** Sends transactions of 200 bytes, each timed until it is in a block that a header follows. */
  Driver.Figures enginesAlone(Driver driver) {
    return load(driver, proxy -> new Singles(proxy, false, Rig::pair));
  }

  /** For one at a time, asking the engine to wait for the block is quicker than reading blocks. */
  Driver.Figures enginesAloneWaiting(Driver driver) {
    return load(
        driver,
        proxy ->
            () -> {
              JsonNode reply =
                  proxy
                      .nodes()
                      .ask(
                          node ->
                              node.call(
                                  "broadcast_tx_commit", Json.object().put("tx", pair().base64())));
              Deadline deadline = proxy.nodes().newDeadline();
              while (proxy.nodes().ask(EngineRpc::newestHeader).getHeader().getHeight()
                  <= Json.number(reply, "height")) {
                if (!deadline.pause(Duration.ofMillis(4))) {
                  throw new IllegalStateException("No header followed the block.");
                }
              }
              return CompletableFuture.completedFuture(true);
            });
  }

  /**
   * Returns the cores that our nodes, their engines and this client use on average while something
   * runs.
   */
  String cores(Runnable during) {
    List<Supplier<Stream<ProcessHandle>>> kinds =
        List.of(
            () -> cluster.nodes().stream().flatMap(node -> node.app().process().stream()),
            () -> cluster.nodes().stream().flatMap(node -> node.engine().process().stream()),
            () -> Stream.of(ProcessHandle.current()));
    double[] before = kinds.stream().mapToDouble(Rig::cpuNanos).toArray();
    long began = System.nanoTime();
    during.run();
    long took = System.nanoTime() - began;
    return String.format(
        Locale.ROOT,
        "cores: nodes %.3f, engines %.3f, client %.3f",
        IntStream.range(0, kinds.size())
            .mapToObj(i -> (cpuNanos(kinds.get(i)) - before[i]) / took)
            .toArray());
  }

  private static double cpuNanos(Supplier<Stream<ProcessHandle>> processes) {
    return processes
        .get()
        .mapToDouble(process -> process.info().totalCpuDuration().orElseThrow().toNanos())
        .sum();
  }

  private static Bytes pair() {
    Bytes key = Bytes.utf8("bench/" + ThreadLocalRandom.current().nextInt(WORKS.keys()) + "=");
    return key.append(Works.letters(200 - key.size()));
  }

  private Driver.Figures load(Driver driver, Function<Proxy, Work> open) {
    try (Proxy proxy = connect();
        Work work = open.apply(proxy)) {
      Driver.Figures figures = driver.run(work);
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

  private Proxy connect() {
    return new Proxy(
        home.profile(Cluster.PROFILE), Settings.DEFAULT.withTimeout(Duration.ofSeconds(60)));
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
