package io.quorate.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.quorate.cli.load.LoadDriver;
import io.quorate.cli.load.Workloads;
import io.quorate.node.Retention;
import io.quorate.operations.cluster.Layout;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.host.Jvm;
import io.quorate.operations.shards.DirectoryMover;
import io.quorate.operations.shards.PlacementPlan;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.tree.ClientBuilder;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Measures shards of one validator whose capacity is capped, as two cores cannot show what more
 * machines would.
 */
public final class ShardRows {
  private static final int CAP = 200;
  private static final int SLOW = 50;

  /** A commit across shards takes far more of the cores than of the cap. */
  private static final int JEAN_CAP = 25;

  private static final Duration WARM_UP = Duration.ofSeconds(8);
  private static final Duration MEASURED = Duration.ofSeconds(20);

  private final Path folder;
  private final int basePort;

  private ShardRows(Path folder, int basePort) {
    this.folder = folder;
    this.basePort = basePort;
  }

  /**
   * Takes an empty folder and a base port. With jean.dat after those, it measures placement alone.
   */
  public static void main(String[] arguments) throws IOException {
    ShardRows rows = new ShardRows(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
    if (arguments.length > 2) {
      rows.placement(Scenes.read(Path.of(arguments[2])));
    } else {
      rows.scaling();
      rows.dispatch();
    }
  }

  private void scaling() {
    ToDoubleFunction<List<Integer>> rate =
        caps -> {
          try (Capped shards = new Capped(caps)) {
            if (caps.size() > 1) {
              shards.move(Map.of("d0", 1, "d1", 2, "d2", 3, "d3", 4));
            }
            LoadDriver.Figures figures =
                shards.load(
                    Dispatcher.Policy.USUAL,
                    new LoadDriver(0, CAP * caps.size(), WARM_UP, MEASURED),
                    () -> write(List.of("d" + ThreadLocalRandom.current().nextInt(4))));
            return figures.perSecond(figures.done());
          }
        };
    Table.atLeast(
        "Capped at " + CAP + "/s: 4 shards; one chain",
        rate.applyAsDouble(List.of(CAP, CAP, CAP, CAP)),
        rate.applyAsDouble(List.of(CAP)),
        "/s",
        3.2);
  }

  private void dispatch() {
    Command call = Command.of(Language.statement("factorial(\"20\")"));
    try (Capped shards = new Capped(List.of(CAP, CAP, CAP, SLOW))) {
      var unused =
          shards.load(
              Dispatcher.Policy.USUAL,
              new LoadDriver(400, LoadDriver.MOST_OPEN, WARM_UP, MEASURED),
              () -> call);
      for (int rate : List.of(160, 260, 480)) {
        Map<Dispatcher.Policy, Double> p99 = new EnumMap<>(Dispatcher.Policy.class);
        for (Dispatcher.Policy policy : Dispatcher.Policy.values()) {
          LoadDriver.Figures figures =
              shards.load(
                  policy,
                  new LoadDriver(
                      rate, LoadDriver.MOST_OPEN, Duration.ofSeconds(3), Duration.ofSeconds(10)),
                  () -> call);
          p99.put(policy, figures.millis(99));
          Table.note(
              "%d/s by %s: median %.0f ms, p99 %.0f ms",
              rate, policy, figures.millis(50), figures.millis(99));
        }
        Table.atMost(
            "One shard slowed, " + rate + "/s: p99; round robin",
            requireNonNull(p99.get(Dispatcher.Policy.USUAL)),
            requireNonNull(p99.get(Dispatcher.Policy.ROUND_ROBIN)),
            "ms",
            0.5);
      }
    }
  }

  private void placement(Scenes scenes) {
    Supplier<Command> scene =
        () ->
            write(
                scenes
                    .requests()
                    .get(ThreadLocalRandom.current().nextInt(scenes.requests().size())));
    LoadDriver driver = new LoadDriver(0, 100, WARM_UP, MEASURED.multipliedBy(2));
    try (Capped shards = new Capped(List.of(JEAN_CAP, JEAN_CAP, JEAN_CAP, JEAN_CAP))) {
      Map<String, Integer> modulo =
          scenes.requests().stream()
              .flatMap(List::stream)
              .distinct()
              .collect(toMap(name -> name, name -> 1 + scenes.modulo(name, 4)));

      shards.move(modulo);
      // Without this, the baseline alone would pay for cold JVMs.
      var unused = shards.load(Dispatcher.Policy.USUAL, driver, scene);
      LoadDriver.Figures before = shards.load(Dispatcher.Policy.USUAL, driver, scene);
      PlacementPlan plan = PlacementPlan.learn(shards.tree, 500);
      Table.note(
          "From %d commands: %d moves, %.1f%% on one shard in location of %.1f%%, and a gain of"
              + " %.2f expected",
          plan.commands(),
          plan.moves().size(),
          100 * plan.planned().local(),
          100 * plan.now().local(),
          plan.gain());
      shards.move(plan.moves());
      LoadDriver.Figures after = shards.load(Dispatcher.Policy.USUAL, driver, scene);
      Table.atLeast(
          "Capped at " + JEAN_CAP + "/s: learned; modulo",
          60 * after.perSecond(after.done()),
          60 * before.perSecond(before.done()),
          "/min",
          1.4);
    }
  }

  /** The keys are chosen at random, so that commands meet in directories and not in locks. */
  private static Command write(List<String> directories) {
    return Command.of(
        directories.stream()
            .map(
                name ->
                    new Statement.Put(
                        KeyPath.parse(name + "/" + ThreadLocalRandom.current().nextInt(100_000)),
                        new Expression.Literal(Workloads.letters(32))))
            .toArray(Statement[]::new));
  }

  private final class Capped implements AutoCloseable {
    final Home home = new Home(folder.resolve("shards"));
    final LocalCluster cluster = new LocalCluster(home, Rig.HOST);
    final Thread cleanUp = new Thread(cluster::delete);
    final TreeClient tree;

    Capped(List<Integer> caps) {
      cluster.init(new Layout(1, basePort, true, false, Retention.ALL, caps.size(), false));
      Runtime.getRuntime().addShutdownHook(cleanUp);
      for (int node = 1; node <= caps.size(); node++) {
        ProcessBuilder start =
            new ProcessBuilder(
                    Jvm.command(List.of(), List.of("cluster", "start", "judge", "node" + node)))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        start
            .environment()
            .putAll(
                Map.of(
                    "QUORATE_HOME",
                    home.folder().toString(),
                    "QUORATE_CAPACITY",
                    caps.get(node - 1).toString()));
        try {
          if (start.start().onExit().join().exitValue() != 0) {
            throw new IllegalStateException("node" + node + " did not start.");
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      tree = new ClientBuilder().home(home.folder()).timeout(Duration.ofMinutes(2)).connect();
    }

    TreeWriter writer(Dispatcher.Policy policy) {
      return tree.writer(home.key(NewChain.ADMIN_KEY), policy);
    }

    void move(Map<String, Integer> locations) {
      try (TreeWriter writer = writer(Dispatcher.Policy.USUAL)) {
        DirectoryMover mover = new DirectoryMover(writer);
        tree.shards()
            .each(
                Set.copyOf(locations.values()),
                shard ->
                    locations.entrySet().stream()
                        .filter(location -> location.getValue() == shard)
                        .mapToLong(location -> mover.move(KeyPath.parse(location.getKey()), shard))
                        .sum());
      }
    }

    LoadDriver.Figures load(Dispatcher.Policy policy, LoadDriver driver, Supplier<Command> next) {
      try (TreeWriter writer = writer(policy)) {
        LoadDriver.Figures figures =
            driver.run(
                () ->
                    writer
                        .submit(next.get())
                        .thenApply(written -> written.orThrow().id().index() == 0));
        RuntimeException failure = figures.firstFailure();
        if (failure != null) {
          throw failure;
        }
        return figures;
      }
    }

    @Override
    public void close() {
      tree.close();
      cluster.delete();
      Runtime.getRuntime().removeShutdownHook(cleanUp);
    }
  }
}
