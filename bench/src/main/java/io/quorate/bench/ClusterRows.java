package io.quorate.bench;

import io.quorate.cli.load.LoadDriver;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Measures four validators with 'quorate bench', beside etcd, the engine alone and the first
 * release.
 */
public final class ClusterRows {
  private static final Path CHECKOUT = Path.of(".");
  private static final String FLOOD = "--callers 8000 --warm-up 0s --duration 30s";
  private static final Duration SPAN = Duration.ofSeconds(10);
  private static final Duration STEADY = Duration.ofMinutes(5);

  private final Path folder;
  private final int port;

  private ClusterRows(Path folder, int port) {
    this.folder = folder;
    this.port = port;
  }

  /**
   * Takes an empty folder and a base port. With the first release's checkout it measures rates, and
   * without it the steady tail.
   */
  public static void main(String[] arguments) {
    ClusterRows rows = new ClusterRows(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
    if (arguments.length > 2) {
      rows.rates(Path.of(arguments[2]));
    } else {
      rows.steadyTail();
    }
  }

  private void rates(Path released) {
    Pairs pairs =
        new Pairs(
            new Pairs.Side("etcd", this::etcd),
            new Pairs.Side(
                "engine",
                () ->
                    enginesAlone(
                        rig ->
                            Map.of(
                                "lone",
                                rig.enginesAloneWaiting(
                                        new LoadDriver(0, 1, Duration.ofSeconds(2), SPAN))
                                    .millis(50)))),
            new Pairs.Side("ours", () -> floods(CHECKOUT, true)),
            new Pairs.Side("released", () -> floods(released, false)));
    pairs.row("Writes from 8,000 callers; etcd's puts", "ours many.rate", "etcd puts", "/s");
    pairs.row("The same; the first release", "ours many.rate", "released many.rate", "/s");
    pairs.row(
        "Writes from 1,000 callers; the first release", "ours few.rate", "released few.rate", "/s");
    pairs.row(
        "The nodes' time for a write; the first release",
        "ours many.nodes",
        "released many.nodes",
        "us");
    pairs.row(
        "The engines' time for a write; the first release",
        "ours many.engines",
        "released many.engines",
        "us");
    pairs.row(
        "A new cluster's second half-minute; later", "ours second.rate", "ours many.rate", "/s");
    pairs.row("A lone write's median; the engine alone", "ours lone.p50", "engine lone", "ms");
    pairs.row("Fresh proved reads; etcd's gets", "ours reads.rate", "etcd gets", "/s");
    Table.note(
        "The p99 from 8,000 callers was %.0f ms, and at most %.0f.",
        pairs.median("ours many.p99"), pairs.most("ours many.p99"));
  }

  private Map<String, Double> floods(Path checkout, boolean withOtherWork) {
    try (UsersCluster cluster = new UsersCluster(checkout, folder.resolve("home"), port, "")) {
      Map<String, Double> figures = new HashMap<>(cluster.bench("first", FLOOD));
      figures.putAll(cluster.bench("second", FLOOD));
      figures.putAll(cluster.bench("many", "--callers 8000 --warm-up 15s --duration 20s"));
      figures.putAll(cluster.bench("few", "--callers 1000 --warm-up 8s --duration 12s"));
      if (withOtherWork) {
        figures.putAll(cluster.bench("lone", "--callers 1 --duration 8s"));
        figures.putAll(
            cluster.bench("reads", "--work read --callers 256 --warm-up 20s --duration 10s"));
      }
      return figures;
    }
  }

  private void steadyTail() {
    Duration warmUp = Duration.ofSeconds(30);
    Pairs pairs =
        new Pairs(
            new Pairs.Side(
                "engine",
                () ->
                    enginesAlone(
                        rig ->
                            Map.of(
                                "p99",
                                rig.enginesAlone(
                                        new LoadDriver(
                                            1_000,
                                            LoadDriver.MOST_OPEN,
                                            Duration.ofSeconds(4),
                                            STEADY))
                                    .millis(99)))),
            new Pairs.Side(
                "ours",
                () -> {
                  try (UsersCluster cluster =
                      new UsersCluster(CHECKOUT, folder.resolve("home"), port, "")) {
                    return cluster.bench(
                        "steady",
                        "--rate 1000 --warm-up "
                            + warmUp.toSeconds()
                            + "s --duration "
                            + STEADY.toSeconds()
                            + "s");
                  }
                }));
    pairs.row(
        "p99 at a steady 1,000 a second; the engine alone", "ours steady.p99", "engine p99", "ms");
  }

  private Map<String, Double> etcd() {
    Path data = folder.resolve("etcd");
    Map<String, List<Double>> lines =
        Programs.baseline("etcd", data, port, Rig.WORKS.keys(), SPAN.toSeconds());
    Disk.delete(data);
    Map<String, Double> rates = new HashMap<>();
    lines.forEach((name, figures) -> rates.put(name, figures.get(0)));
    return rates;
  }

  private Map<String, Double> enginesAlone(Function<Rig, Map<String, Double>> measure) {
    try (Rig rig = new Rig(folder.resolve("engines"), port)) {
      rig.startEnginesAlone();
      return measure.apply(rig);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
