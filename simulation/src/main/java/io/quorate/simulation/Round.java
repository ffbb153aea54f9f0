package io.quorate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.UnknownOutcome;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.tree.ClientBuilder;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.simulation.faults.Nemesis;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.simulation.workload.Admin;
import io.quorate.simulation.workload.Ledger;
import io.quorate.simulation.workload.Violation;
import io.quorate.simulation.world.World;
import io.quorate.store.Inspection;
import io.quorate.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One cluster's life: clients work under faults, the faults stop, and all that they were told is
 * checked. A dispute may follow.
 */
public final class Round {
  /**
   * How long after the last fault the cluster has to finish what was left, and to take writes
   * again.
   */
  private static final Duration SETTLING = Duration.ofMinutes(3);

  /** What a product's log never has reason to show. */
  private static final Pattern BUG =
      Pattern.compile(".*java\\.(lang|util)\\.\\w+(Exception|Error).*");

  /**
   * What a round did.
   *
   * @param injected how many faults of each kind, with those of the dispute under its own name
   * @param answers how many operations ended with a verified answer
   * @param simulated how much virtual time passed
   */
  public record Result(
      SortedMap<String, Long> injected, long answers, Duration simulated, Hash trace) {
    public long faults() {
      return injected.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  private final Scenario scenario;
  private final World world;
  private final LocalCluster cluster;
  private final Ledger ledger = new Ledger();
  private final Clients clients;
  private final RandomGenerator random;
  private final SortedMap<String, Long> injected = new TreeMap<>();

  private Round(Scenario scenario, World world, Home home) {
    this.scenario = scenario;
    this.world = world;
    world.logDriverTo(home.folder().resolveSibling("driver.log"));
    this.cluster = new LocalCluster(home, world.host(world.driver(), message -> {}));
    this.clients = new Clients(world, cluster, scenario, ledger);
    this.random = world.newRandom();
  }

  /** Runs the round of a seed. If it fails, each process's log is saved beneath the folder. */
  public static Result run(long seed, int faults, Path folder) {
    Scenario scenario = Scenario.of(new SplittableRandom(~seed));
    Disk.delete(folder);
    try (FileSystem files =
            Jimfs.newFileSystem(
                Configuration.unix().toBuilder()
                    .setAttributeViews("basic", "owner", "posix", "unix")
                    .build());
        World world = new World(seed, files, folder, scenario.latency())) {
      Disk.createFolder(files.getPath("/homes"));
      try {
        return new Round(scenario, world, new Home(files.getPath("/homes/founder"))).run(faults);
      } catch (RuntimeException | AssertionError e) {
        saveLogs(files.getPath("/homes"), folder);
        throw new AssertionError(
            "The round of the seed "
                + seed
                + " failed, with its logs in "
                + folder
                + ". "
                + e.getMessage()
                + "\n"
                + scenario,
            e);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Result run(int faults) {
    cluster.init(scenario.layout());
    Optional<RollingUpgrade> upgrade =
        scenario.upgrade()
            ? Optional.of(new RollingUpgrade(world, cluster, clients))
            : Optional.empty();
    cluster.start(cluster.all());
    asFounder(ledger::open);
    runUnderFaults(faults, share -> upgrade.ifPresent(rolling -> rolling.advance(share)));
    upgrade.ifPresent(
        rolling -> {
          world.driver().sleep(UnknownOutcome.PROOF_OF_EXPIRY);
          asFounder(rolling::finish);
        });
    checkAll(List.of());
    if (scenario.dispute() > 0) {
      Dispute dispute = new Dispute(world, cluster, scenario.dispute());
      asFounder(dispute::provoke);
      checkOnlyConvicted(dispute.guiltyKeys());
      dispute.repair();
      checkAll(dispute.guiltyKeys());
      injected.put("DISPUTE", (long) dispute.faults());
    }
    checkLogs(cluster.home().folder());
    return new Result(
        injected,
        ledger.answers(),
        Duration.ofNanos(world.loop().now()),
        world.loop().trace().finish());
  }

  /** Tells the listener after each fault which share of them has been injected. */
  private void runUnderFaults(int faults, DoubleConsumer progress) {
    Nemesis nemesis = new Nemesis(world, cluster, clients::alive);
    clients.start();
    for (int count = 0; count < faults; ) {
      world
          .driver()
          .sleep(
              Duration.ofMillis(
                  (long) (random.nextExponential() * scenario.faultPause().toMillis())));
      count +=
          nemesis.inject(scenario.faults().get(random.nextInt(scenario.faults().size()))) ? 1 : 0;
      progress.accept((double) count / faults);
    }
    world.driver().sleep(scenario.faultPause());
    nemesis.heal();
    clients.stop();
    nemesis.counts().forEach((fault, count) -> injected.put(fault.name(), count));
  }

  private void checkAll(List<PublicKey> guilty) {
    // By now, every write that a client left behind has run or expired.
    world.driver().sleep(UnknownOutcome.PROOF_OF_EXPIRY.plus(scenario.timeout()));
    asFounder(
        client -> {
          Violation.unless(
              world.driver().deadline(SETTLING).await(() -> isSettled(client)),
              "Progress: a job or work between shards is still open, or a node is still behind.");
          cluster.chains().forEach(chain -> Admin.restoreValidators(client, chain));
          ledger.writeEverywhere(client);
          ledger.audit(client);
        });
    for (NodeHome node : cluster.nodes()) {
      try (Store store = cluster.host().openStore(node.store())) {
        var unused = Inspection.of(store);
      }
    }
    checkOnlyConvicted(guilty);
  }

  private boolean isSettled(TreeClient client) {
    world.driver().sleep(Duration.ofSeconds(2));
    return client.shards().numbers().stream()
        .map(client.shards()::get)
        .allMatch(
            chain -> {
              ProvedState state = chain.read();
              return Stream.of(
                          SystemKeys.PREPARED,
                          SystemKeys.DECISIONS,
                          SystemKeys.MOVES,
                          SystemKeys.LOCKS,
                          SystemKeys.JOB_QUEUE)
                      .allMatch(kind -> state.under(kind).isEmpty())
                  && chain.nodes().addresses().stream()
                      .allMatch(
                          node ->
                              chain.nodes().askOnly(node, chain.light()::newest).height()
                                  >= state.height());
            });
  }

  private void checkOnlyConvicted(List<PublicKey> guilty) {
    cluster.chains().stream()
        .flatMap(chain -> verdicts(cluster, chain).stream())
        .forEach(
            verdict ->
                Violation.unless(
                    guilty.containsAll(verdict.convicted()),
                    "No innocent convicted: %s",
                    verdict.summary()));
  }

  private void asFounder(Consumer<TreeClient> work) {
    SimulatedProcess process =
        world.process("founder", "founder", logOf(world, cluster, "founder"));
    try (TreeClient client =
        new ClientBuilder()
            .home(cluster.home().folder())
            .settings(ClientSettings.DEFAULT.withEnvironment(world.environment(process)))
            .connect()) {
      work.accept(client);
    }
  }

  /** Returns each of the Judge's verdicts on a chain, verified. */
  static List<Verdict> verdicts(LocalCluster cluster, LocalCluster chain) {
    Trust trust = GenesisFile.trust(chain.genesis());
    try (JudgeClient judge = cluster.judge().connect()) {
      return judge.cases(Map.of("chain", trust.chainId())).stream()
          .map(found -> judge.verdict(found).verify(trust))
          .toList();
    }
  }

  static Consumer<byte[]> logOf(World world, LocalCluster cluster, String name) {
    return world.logTo(cluster.home().folder().resolve(name + ".log"));
  }

  private static void checkLogs(Path home) {
    logs(home)
        .forEach(
            log ->
                new String(Disk.read(log, Integer.MAX_VALUE - 1), UTF_8)
                    .lines()
                    .filter(BUG.asMatchPredicate())
                    .findFirst()
                    .ifPresent(
                        line -> {
                          throw new Violation("%s shows a bug: %s", log, line);
                        }));
  }

  private static void saveLogs(Path homes, Path folder) {
    logs(homes).forEach(log -> Disk.copy(log, folder.resolve(homes.relativize(log).toString())));
  }

  private static List<Path> logs(Path top) {
    try (Stream<Path> all = Files.walk(top)) {
      return all.filter(file -> file.toString().endsWith(".log")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
