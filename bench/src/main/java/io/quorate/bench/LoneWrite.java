package io.quorate.bench;

import io.quorate.cli.local.Cluster;
import io.quorate.cli.local.Daemon;
import io.quorate.cli.local.Engine;
import io.quorate.cli.local.Layout;
import io.quorate.cli.local.NewChain;
import io.quorate.cli.local.NodeHome;
import io.quorate.client.QuorateException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Settings;
import io.quorate.proxy.Writer;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.EngineRpc;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Times one write at a time on four nodes, beside the engine alone, and then counts the idle nodes'
 * CPU.
 */
public final class LoneWrite {
  private static final int WARM_UP = 200;
  private static final int SAMPLES = 200;
  private static final Duration IDLE = Duration.ofSeconds(60);
  private static final Settings SETTINGS = Settings.DEFAULT.withTimeout(Duration.ofSeconds(30));

  private final Home home;
  private final Cluster cluster;

  private LoneWrite(Path folder) {
    home = new Home(folder);
    cluster = new Cluster(home, System.err::println);
  }

  /** Takes an empty folder and a base port. */
  public static void main(String[] arguments) throws IOException {
    LoneWrite bench = new LoneWrite(Path.of(arguments[0]));
    Layout layout = new Layout(4, Integer.parseInt(arguments[1]), true, false);
    try {
      bench.cluster.init(layout);
      double engine = bench.engineAlone();
      bench.cluster.reset(layout);
      bench.cluster.start(bench.cluster.all());
      System.out.printf(Locale.ROOT, "ratio of the medians: %.2f%n", bench.quorate() / engine);
      bench.idle();
    } finally {
      bench.cluster.delete();
    }
  }

  /**
   * The same settings with the engine's built-in application, until header H+1 exists. Nothing is
   * verified.
   */
  private double engineAlone() throws IOException {
    List<Process> engines = new ArrayList<>();
    try (Proxy proxy = connect()) {
      for (NodeHome node : cluster.nodes()) {
        List<String> arguments = new ArrayList<>(node.engineArguments());
        arguments.addAll(List.of("--proxy_app", "persistent_kvstore"));
        engines.add(
            Engine.command(Engine.binary(System.err::println), arguments)
                .redirectErrorStream(true)
                .redirectOutput(node.engine().log().toFile())
                .start());
      }
      if (!Deadline.in(Duration.ofMinutes(1)).await(() -> hasBlock(proxy))) {
        throw new IllegalStateException("The engines did not start.");
      }
      return time(
          "engine alone, to header H+1",
          turn -> {
            long height =
                proxy
                    .nodes()
                    .ask(
                        node ->
                            Json.number(
                                node.call(
                                    "broadcast_tx_commit",
                                    Json.object().put("tx", Bytes.utf8("k=" + turn).base64())),
                                "height"));
            Deadline deadline = proxy.nodes().newDeadline();
            while (proxy.nodes().ask(EngineRpc::newestHeader).getHeader().getHeight() <= height) {
              if (!deadline.pause(Duration.ofMillis(4))) {
                throw new IllegalStateException("No header followed block " + height + ".");
              }
            }
          });
    } finally {
      engines.forEach(engine -> engine.destroyForcibly().onExit().join());
    }
  }

  private double quorate() {
    try (Proxy proxy = connect();
        Writer writer = proxy.writer(home.key(NewChain.ADMIN_KEY))) {
      return time(
          "Quorate, to the verified result",
          turn -> writer.write(Command.of(Language.assignment("k=" + turn))).orThrow());
    }
  }

  private void idle() {
    Duration apps = cpu(NodeHome::app);
    Duration engines = cpu(NodeHome::engine);
    Deadline.in(IDLE).pause(IDLE);
    System.out.printf(
        Locale.ROOT,
        "idle for %d s: our four processes %.3f of a core, the four engines %.3f%n",
        IDLE.toSeconds(),
        (double) cpu(NodeHome::app).minus(apps).toMillis() / IDLE.toMillis(),
        (double) cpu(NodeHome::engine).minus(engines).toMillis() / IDLE.toMillis());
  }

  private Duration cpu(Function<NodeHome, Daemon> which) {
    return cluster.nodes().stream()
        .map(
            node ->
                which.apply(node).process().orElseThrow().info().totalCpuDuration().orElseThrow())
        .reduce(Duration.ZERO, Duration::plus);
  }

  private Proxy connect() {
    return new Proxy(home.profile(Cluster.PROFILE), SETTINGS);
  }

  private static boolean hasBlock(Proxy proxy) {
    try {
      return proxy.nodes().ask(EngineRpc::newestHeader).getHeader().getHeight() > 0;
    } catch (QuorateException notYet) {
      return false;
    }
  }

  /** Returns the median in milliseconds. */
  private static double time(String what, java.util.function.IntConsumer write) {
    double[] millis =
        IntStream.range(0, WARM_UP + SAMPLES)
            .mapToDouble(
                turn -> {
                  long start = System.nanoTime();
                  write.accept(turn);
                  return (System.nanoTime() - start) / 1e6;
                })
            .toArray();
    Arrays.sort(millis, WARM_UP, millis.length);
    double median = millis[WARM_UP + SAMPLES / 2];
    System.out.printf(
        Locale.ROOT,
        "%s: median %.0f ms, 95th percentile %.0f ms%n",
        what,
        median,
        millis[WARM_UP + SAMPLES * 95 / 100]);
    return median;
  }
}
