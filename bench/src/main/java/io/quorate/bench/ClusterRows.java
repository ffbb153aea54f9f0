package io.quorate.bench;

import static java.util.Objects.requireNonNull;

import io.quorate.cli.load.LoadDriver;
import io.quorate.cli.load.Workloads;
import io.quorate.proxy.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Measures four validators beside etcd and the engine alone, one system after another. */
public final class ClusterRows {
  private static final Duration SPAN = Duration.ofSeconds(Integer.getInteger("seconds", 12));
  private static final Duration WARM_UP = Duration.ofSeconds(4);
  private static final LoadDriver LONE = new LoadDriver(0, 1, WARM_UP, SPAN);
  private static final LoadDriver STEADY = atRate(1_000);
  private static final LoadDriver SINGLES = new LoadDriver(0, 3_000, WARM_UP, SPAN);
  private static final int WRITERS = 8_000;
  private static final int STARTS = 15;

  private ClusterRows() {}

  /** Takes an empty folder and a base port. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    int port = Integer.parseInt(arguments[1]);
    Map<String, List<Double>> etcd =
        Programs.baseline("etcd", folder.resolve("etcd"), port, Rig.WORKS.keys(), SPAN.toSeconds());
    double puts = requireNonNull(etcd.get("puts")).get(0);
    LoadDriver.Figures lone;
    LoadDriver.Figures steady;
    double singles;
    try (Rig rig = new Rig(folder, port)) {
      rig.startEnginesAlone();
      lone = rig.enginesAloneWaiting(LONE);
      steady = rig.enginesAlone(STEADY);
      singles = rate(rig.enginesAlone(SINGLES));
    }
    try (Rig rig = new Rig(folder, port)) {
      rig.startQuorate();
      // The rows of latency come first, as they do for the engine alone: a flood leaves the stores
      // with work for minutes.
      warm(rig, Workloads.Kind.WRITE, 2_000, 0, 3);
      measure(
          rig,
          Workloads.Kind.WRITE,
          STEADY,
          ours ->
              Table.atMost(
                  "p99 at 1,000 a second; engine alone",
                  ours.millis(99),
                  steady.millis(99),
                  "ms",
                  2));
      measure(
          rig,
          Workloads.Kind.WRITE,
          LONE,
          ours ->
              Table.atMost(
                  "A lone write's median; engine alone",
                  ours.millis(50),
                  lone.millis(50),
                  "ms",
                  1.5));
      warm(rig, Workloads.Kind.READ, 0, 256, 3);
      measure(
          rig,
          Workloads.Kind.READ,
          new LoadDriver(0, 256, WARM_UP, SPAN),
          ours ->
              Table.atLeast(
                  "Reads from 256 callers; etcd's gets",
                  rate(ours),
                  requireNonNull(etcd.get("gets")).get(0),
                  "/s",
                  1));
      warm(rig, Workloads.Kind.TEXT, 0, SINGLES.most(), 2);
      measure(
          rig,
          Workloads.Kind.TEXT,
          SINGLES,
          ours -> Table.atLeast("Plain text; engine alone", rate(ours), singles, "/s", 0.5));
      warm(rig, Workloads.Kind.SIGNED, 0, SINGLES.most(), 2);
      measure(
          rig,
          Workloads.Kind.SIGNED,
          SINGLES,
          ours -> Table.atLeast("Signed; engine alone", rate(ours), singles, "/s", 0.3));
      warm(rig, Workloads.Kind.WRITE, 0, WRITERS, 1);
      measure(
          rig,
          Workloads.Kind.WRITE,
          new LoadDriver(0, WRITERS, WARM_UP, SPAN),
          ours ->
              Table.atLeast("Writes from 8,000 callers; etcd's puts", rate(ours), puts, "/s", 2));
      Table.note(
          "etcd's batches of 100: %,.0f a second", requireNonNull(etcd.get("batches")).get(0));
      measure(
          rig,
          Workloads.Kind.WRITE,
          new LoadDriver(0, 1_000, WARM_UP, SPAN),
          ours ->
              Table.note(
                  "from 1,000 callers: %,.0f a second, ratio %.2f", rate(ours), rate(ours) / puts));
      wholeProcess(rig);
      curve(rig);
      Duration idle = Duration.ofSeconds(30);
      Table.note("idle, %s", rig.cores(() -> Environment.SYSTEM.deadline(idle).pause(idle)));
    }
  }

  /** Five JVMs take long to compile their code on the cores that they share. */
  private static void warm(Rig rig, Workloads.Kind kind, int rate, int callers, int spans) {
    LoadDriver driver =
        new LoadDriver(
            rate,
            rate > 0 ? LoadDriver.MOST_OPEN : callers,
            Duration.ZERO,
            SPAN.multipliedBy(spans));
    Table.note("warming up: %,.0f a second", rate(rig.quorate(kind, driver)));
  }

  private static void measure(
      Rig rig, Workloads.Kind kind, LoadDriver driver, Consumer<LoadDriver.Figures> row) {
    List<LoadDriver.Figures> result = new ArrayList<>();
    String cores = rig.cores(() -> result.add(rig.quorate(kind, driver)));
    LoadDriver.Figures ours = result.get(0);
    row.accept(ours);
    Table.note(
        "p50 %.0f ms, p99 %.0f ms, %,.0f transactions a second; %s",
        ours.millis(50), ours.millis(99), ours.perSecond(ours.transactions()), cores);
  }

  /** The first put of a build gathers the classes to share, and the next command archives them. */
  private static void wholeProcess(Rig rig) {
    Map<String, String> home = Map.of("QUORATE_HOME", rig.home.folder().toString());
    Programs.run(home, "./quorate", "put", "a=1");
    double[] ours = new double[STARTS];
    double[] empty = new double[STARTS];
    for (int i = 0; i < STARTS; i++) {
      long began = System.nanoTime();
      Programs.run(home, "./quorate", "get", "bench/" + i);
      long between = System.nanoTime();
      Programs.run(Map.of(), Programs.JAVA, "-cp", "bench/target/classes", Empty.class.getName());
      ours[i] = (between - began) / 1e6;
      empty[i] = (System.nanoTime() - between) / 1e6;
    }
    Table.atMost(
        "quorate get; an empty Java program", Table.median(ours), Table.median(empty), "ms", 12);
  }

  /**
   * Raises the rate until the cluster falls behind, and writes what bench/latency.gnuplot draws.
   */
  private static void curve(Rig rig) throws IOException {
    StringBuilder points = new StringBuilder();
    boolean keepsUp = true;
    for (int rate = 500; keepsUp; rate += Math.min(rate, 4_000)) {
      LoadDriver.Figures ours =
          rig.quorate(
              Workloads.Kind.WRITE,
              new LoadDriver(rate, LoadDriver.MOST_OPEN, Duration.ofSeconds(2), SPAN.dividedBy(2)));
      Table.note(
          "offered %,d a second: %,.0f done, p50 %.0f ms, p99 %.0f ms",
          rate, rate(ours), ours.millis(50), ours.millis(99));
      points.append(rate + " " + ours.millis(50) + " " + ours.millis(99) + "\n");
      keepsUp = ours.unsent() == 0 && ours.millis(99) < 2_000;
    }
    Files.writeString(Path.of("bench/target/latency.txt"), points);
  }

  private static LoadDriver atRate(int rate) {
    return new LoadDriver(rate, LoadDriver.MOST_OPEN, WARM_UP, SPAN);
  }

  private static double rate(LoadDriver.Figures figures) {
    return figures.perSecond(figures.done());
  }

  /** The baseline of a whole process. */
  public static final class Empty {
    private Empty() {}

    public static void main(String[] arguments) {}
  }
}
