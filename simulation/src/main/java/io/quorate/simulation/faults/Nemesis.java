package io.quorate.simulation.faults;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.Environment;
import io.quorate.simulation.engine.SimulatedEngine;
import io.quorate.simulation.network.SimulatedNetwork;
import io.quorate.simulation.runtime.Computer;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.simulation.world.World;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Injects faults into a running cluster, and undoes each after a while. */
public final class Nemesis {
  private static final Duration NODE_SKEW = Duration.ofSeconds(15);
  private static final Duration CLIENT_SKEW = Duration.ofMinutes(5);

  private final World world;
  private final LocalCluster cluster;
  private final Supplier<List<SimulatedProcess>> clients;
  private final RandomGenerator random;
  private final List<NodeHome> nodes;
  private final List<NodeHome> dishonest;
  private final Daemon judge;
  private final List<Lie> lies;
  private final Set<Runnable> active = new LinkedHashSet<>();
  private final Map<Fault, Long> counts = new EnumMap<>(Fault.class);

  /** Takes what gives the clients' processes that are alive. */
  public Nemesis(World world, LocalCluster cluster, Supplier<List<SimulatedProcess>> clients) {
    this.world = world;
    this.cluster = cluster;
    this.clients = clients;
    this.random = world.newRandom();
    this.nodes = cluster.nodes();
    this.lies = Stream.generate(() -> any(List.of(Lie.values()))).limit(3).toList();
    this.judge = cluster.judge().daemon();
    // Quorate's promises hold while fewer than a third of a chain's validators lie.
    this.dishonest =
        cluster.chains().stream()
            .map(LocalCluster::nodes)
            .filter(own -> own.size() >= 4)
            .map(this::any)
            .toList();
  }

  public Map<Fault, Long> counts() {
    return counts;
  }

  /** Injects a fault, unless this cluster has nothing for it to act on. Returns whether it did. */
  @CanIgnoreReturnValue
  public boolean inject(Fault fault) {
    Optional<Runnable> undo =
        switch (fault) {
          case NODE_CRASH -> runningNode().map(this::crash);
          case CRASH_AT_WRITE -> runningNode().map(this::crashAtWrite);
          case CRASH_IN_BLOCK -> runningNode().map(this::crashInBlock);
          case CLIENT_CRASH ->
              Optional.of(clients.get())
                  .filter(alive -> !alive.isEmpty())
                  .map(alive -> crashClient(any(alive)));
          case JUDGE_CRASH -> world.daemons().processOf(judge).map(this::crashJudge);
          case PARTITION -> Optional.of(partition());
          case ONE_WAY_CUT ->
              Optional.of(isolate(any(world.computers()), random.nextBoolean(), false));
          case CLOGGING -> Optional.of(clog());
          case LOST_MESSAGES ->
              Optional.of(
                  weather(new SimulatedNetwork.Weather(random.nextDouble(0.02, 0.3), 0, 0)));
          case DELAYED_MESSAGES ->
              Optional.of(
                  weather(new SimulatedNetwork.Weather(0, random.nextDouble(0.05, 0.5), 0)));
          case REPEATED_MESSAGES ->
              Optional.of(weather(new SimulatedNetwork.Weather(0, 0, random.nextDouble(0.1, 0.6))));
          case CLOCK_SKEW -> Optional.of(skew(any(world.computers())));
          case LYING_NODE -> liar().map(this::lie);
          case FALSE_ACCUSATION -> liar().map(this::accuse);
        };
    undo.ifPresent(
        action -> {
          world.loop().trace().add(fault.name());
          counts.merge(fault, 1L, Long::sum);
          active.add(action);
          // A lie can only do harm if it lasts while some other client writes.
          world
              .driver()
              .callBack(
                  lasting().multipliedBy(fault == Fault.LYING_NODE ? 5 : 1), () -> end(action));
        });
    return undo.isPresent();
  }

  /** Undoes every fault that still lasts. */
  public void heal() {
    List.copyOf(active).forEach(this::end);
  }

  private void end(Runnable undo) {
    if (active.remove(undo)) {
      undo.run();
    }
  }

  /** Most faults are short, and a few outlast every timeout. */
  private Duration lasting() {
    return Duration.ofMillis(
        random.nextInt(20) == 0 ? random.nextLong(10_000, 45_000) : random.nextLong(100, 4_000));
  }

  private Runnable crash(NodeHome node) {
    kill(node);
    return () -> restart(node);
  }

  /** If no write comes while the fault lasts, the node is killed at its end. */
  private Runnable crashAtWrite(NodeHome node) {
    SimulatedProcess application = world.daemons().processOf(node.app()).orElseThrow();
    world
        .daemons()
        .diskOf(node)
        .atNextWrite(random.nextBoolean(), () -> killIfAlive(application, node));
    return () -> {
      killIfAlive(application, node);
      restart(node);
    };
  }

  private Runnable crashInBlock(NodeHome node) {
    SimulatedProcess application = world.daemons().processOf(node.app()).orElseThrow();
    SimulatedEngine.Step chosen = any(List.of(SimulatedEngine.Step.values()));
    world
        .daemons()
        .engineOf(node)
        .ifPresent(
            engine ->
                engine.atStep(
                    step -> {
                      if (step == chosen) {
                        kill(node);
                      }
                    }));
    return () -> {
      killIfAlive(application, node);
      restart(node);
    };
  }

  private void killIfAlive(SimulatedProcess application, NodeHome node) {
    if (application.isAlive()) {
      kill(node);
    }
  }

  private void kill(NodeHome node) {
    world.daemons().kill(node.app());
    world.daemons().diskOf(node).losePower(random);
  }

  private void restart(NodeHome node) {
    world.daemons().restart(node.app());
    world.daemons().restart(node.engine());
  }

  private Runnable crashClient(SimulatedProcess client) {
    client.killAfterWaits(random.nextInt(30));
    return client::kill;
  }

  private Runnable crashJudge(SimulatedProcess process) {
    process.kill();
    return () -> world.daemons().restart(judge);
  }

  private Runnable partition() {
    double share = random.nextDouble(0.15, 0.5);
    List<Computer> side =
        world.computers().stream().filter(computer -> random.nextDouble() < share).toList();
    return all(
        side.stream()
            .flatMap(
                one ->
                    world.computers().stream()
                        .filter(other -> !side.contains(other))
                        .flatMap(
                            other ->
                                Stream.of(
                                    world.network().cut(one, other),
                                    world.network().cut(other, one))))
            .toList());
  }

  private Runnable isolate(Computer computer, boolean outgoing, boolean both) {
    return all(
        world.computers().stream()
            .filter(other -> other != computer)
            .flatMap(
                other ->
                    Stream.of(true, false)
                        .filter(out -> both || out == outgoing)
                        .map(
                            out ->
                                out
                                    ? world.network().cut(computer, other)
                                    : world.network().cut(other, computer)))
            .toList());
  }

  private Runnable clog() {

    AtomicBoolean over = new AtomicBoolean();
    for (int count = random.nextInt(2, 5); count > 0; count--) {
      Computer computer = any(world.computers());
      world
          .driver()
          .callBack(
              Duration.ofMillis(random.nextLong(800)),
              () -> {
                if (!over.get()) {
                  Runnable free = isolate(computer, true, true);

                  active.add(free);
                  world.driver().callBack(lasting(), () -> end(free));
                }
              });
    }
    return () -> over.set(true);
  }

  private Runnable weather(SimulatedNetwork.Weather weather) {
    world.network().setWeather(weather);
    return () -> world.network().setWeather(SimulatedNetwork.Weather.FAIR);
  }

  private Runnable skew(Computer computer) {
    long most = (computer.name().startsWith("node") ? NODE_SKEW : CLIENT_SKEW).toMillis();
    computer.setSkew(Duration.ofMillis(random.nextLong(-most, most)));
    return () -> computer.setSkew(Duration.ZERO);
  }

  private Optional<NodeHome> liar() {
    return dishonest.isEmpty() ? Optional.empty() : Optional.of(any(dishonest));
  }

  private Runnable lie(NodeHome node) {
    return world
        .network()
        .intercept(node.rpc(), new LyingServer(any(lies), node.validatorKey(), random)::before);
  }

  /** The accuser signs a wrong claim, and puts another validator's name on it. */
  private Runnable accuse(NodeHome accuser) {
    SimulatedProcess process = world.process(accuser.name(), "accuser", text -> {});
    Environment environment = world.environment(process);
    PublicKey victim =
        any(cluster.chainOf(accuser).nodes().stream()
                .filter(node -> !node.equals(accuser))
                .toList())
            .validatorKey()
            .publicKey();
    process.execute(
        () -> FalseAccusation.make(accuser, victim, cluster.judge().address(), environment));
    return () -> {};
  }

  private Optional<NodeHome> runningNode() {
    List<NodeHome> running =
        nodes.stream().filter(node -> world.daemons().processOf(node.app()).isPresent()).toList();
    return running.isEmpty() ? Optional.empty() : Optional.of(any(running));
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Runnable all(List<Runnable> actions) {
    return () -> actions.forEach(Runnable::run);
  }
}
