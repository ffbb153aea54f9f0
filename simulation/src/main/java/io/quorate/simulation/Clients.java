package io.quorate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import io.quorate.client.QuorateException;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.node.NodeHome;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.tree.ClientBuilder;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.simulation.workload.Admin;
import io.quorate.simulation.workload.Client;
import io.quorate.simulation.workload.JobSubmitter;
import io.quorate.simulation.workload.Ledger;
import io.quorate.simulation.workload.Violation;
import io.quorate.simulation.world.World;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** The clients of a round. Each has a home of its own, and starts again from that after a crash. */
final class Clients {
  private static final Duration RESTART = Duration.ofSeconds(1);

  private static final String NEWCOMER = "newcomer";

  private final World world;
  private final LocalCluster cluster;
  private final Scenario scenario;
  private final Ledger ledger;
  private final RandomGenerator random;
  private final List<SimulatedProcess> alive = new ArrayList<>();
  private boolean working;

  Clients(World world, LocalCluster cluster, Scenario scenario, Ledger ledger) {
    this.world = world;
    this.cluster = cluster;
    this.scenario = scenario;
    this.ledger = ledger;
    this.random = world.newRandom();
  }

  List<SimulatedProcess> alive() {
    return alive;
  }

  void start() {
    working = true;
    for (int number = 1; number <= scenario.clients(); number++) {
      String name = "client" + number;
      keepAlive(name, (process, client) -> newClient(process, client).run(() -> working));
    }
    // It remembers no header, so only the read index keeps an old state from it.
    keepAlive(NEWCOMER, (process, client) -> newClient(process, client).readOnce());
    keepAlive(
        "submitter",
        (process, client) ->
            new JobSubmitter(client, ledger, process, world.newRandom()).run(() -> working));
    keepAlive(
        "admin",
        (process, client) ->
            new Admin(client, cluster, ledger, process, world.newRandom()).run(() -> working));
  }

  /** Returns when each has ended the operation that it was at. */
  void stop() {
    working = false;
    Violation.unless(
        world.driver().deadline(Duration.ofMinutes(10)).await(alive::isEmpty),
        "Progress: the operations of %s never ended.",
        alive);
  }

  /** Connects through the nodes in an order of its own. */
  TreeClient connect(String name, SimulatedProcess process) {
    Home home = new Home(cluster.home().folder().resolveSibling(name));
    if (name.equals(NEWCOMER)) {
      Disk.delete(home.folder());
    }
    Path key = home.folder().resolve("keys").resolve(NewChain.ADMIN_KEY + ".json");
    if (!Files.exists(key)) {
      Disk.copy(cluster.home().folder().resolve(home.folder().relativize(key)), key);
    }
    List<NodeAddress> nodes =
        cluster.chains().get(0).nodes().stream()
            .map(NodeHome::rpc)
            .collect(toCollection(ArrayList::new));
    Collections.shuffle(nodes, new Random(random.nextLong()));
    return new ClientBuilder()
        .home(home.folder())
        .genesis(cluster.genesis())
        .settings(
            ClientSettings.DEFAULT
                .withNodes(nodes)
                .withTimeout(scenario.timeout())
                .withEnvironment(world.environment(process)))
        .connect();
  }

  /** Starts work that a fault may cut short, and that nobody then repeats. */
  void tryOnce(String name, Consumer<TreeClient> work) {
    SimulatedProcess process = world.process(name, name, Round.logOf(world, cluster, name));
    alive.add(process);
    process.onDeath(() -> alive.remove(process));
    process.execute(
        () -> {
          try (TreeClient client = connect(name, process)) {
            work.accept(client);
          } catch (QuorateException e) {
            process.log((e.getMessage() + "\n").getBytes(UTF_8));
          }
          process.kill();
        });
  }

  private Client newClient(SimulatedProcess process, TreeClient client) {
    return new Client(
        ledger,
        client,
        process,
        world.newRandom(),
        scenario.clientPause(),
        receipt -> receipt.verify(cluster.genesis()));
  }

  private void keepAlive(String name, BiConsumer<SimulatedProcess, TreeClient> program) {
    SimulatedProcess process = world.process(name, name, Round.logOf(world, cluster, name));
    alive.add(process);
    process.onDeath(
        () -> {
          alive.remove(process);
          world
              .driver()
              .callBack(
                  RESTART,
                  () -> {
                    if (working) {
                      keepAlive(name, program);
                    }
                  });
        });
    process.execute(
        () -> {
          try (TreeClient client = connect(name, process)) {
            program.accept(process, client);
          }
          process.kill();
        });
  }
}
