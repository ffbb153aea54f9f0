package io.quorate.simulation.world;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.abci.Application;
import io.quorate.judge.JudgeApi;
import io.quorate.judge.JudgeSettings;
import io.quorate.machine.Drill;
import io.quorate.node.NodeConfig;
import io.quorate.node.NodeCore;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.simulation.disk.SimulatedDisk;
import io.quorate.simulation.engine.Consensus;
import io.quorate.simulation.engine.EngineData;
import io.quorate.simulation.engine.RpcServer;
import io.quorate.simulation.engine.SimulatedEngine;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.store.Store;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The long-running processes of a world, each made from the same folder and arguments as a real
 * one.
 */
public final class Daemons {
  private static final long PAGE_HEAP_BYTES = 200_000;
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);
  private static final Duration QUORUM_TIMEOUT = Duration.ofSeconds(3);

  private record Running(long id, SimulatedProcess process) {}

  private final World world;
  private final FileSystem files;
  private final Path scratch;
  private final Map<Daemon, Running> running = new LinkedHashMap<>();
  private final Map<NodeHome, Application> applications = new HashMap<>();
  private final Map<NodeHome, SimulatedEngine> engines = new HashMap<>();
  private final Map<String, Consensus> chains = new HashMap<>();
  private final Map<Daemon, Runnable> starts = new HashMap<>();
  private final Volumes<SimulatedDisk> disks = new Volumes<>(SimulatedDisk::new);
  private final Volumes<EngineData> engineData = new Volumes<>(EngineData::new);
  private final Map<NodeHome, Installation> installations = new HashMap<>();
  private long started;

  Daemons(World world, FileSystem files, Path scratch) {
    this.world = world;
    this.files = files;
    this.scratch = scratch;
  }

  public Optional<SimulatedProcess> processOf(Daemon daemon) {
    return Optional.ofNullable(running.get(daemon)).map(Running::process);
  }

  public Optional<SimulatedEngine> engineOf(NodeHome node) {
    return Optional.ofNullable(engines.get(node));
  }

  public SimulatedDisk diskOf(NodeHome node) {
    return disks.in(node.store());
  }

  /** The node has this release from its next start on. */
  public void install(NodeHome node, Installation installation) {
    installations.put(node, installation);
  }

  public void kill(Daemon daemon) {
    processOf(daemon).ifPresent(SimulatedProcess::kill);
  }

  /** Starts a daemon as it was last started, unless it runs, as a supervisor would. */
  public void restart(Daemon daemon) {
    if (!running.containsKey(daemon)) {
      requireNonNull(starts.get(daemon)).run();
    }
  }

  Optional<Long> idOf(Daemon daemon) {
    return Optional.ofNullable(running.get(daemon)).map(Running::id);
  }

  EngineData engineData(NodeHome node) {
    return engineData.in(node.store().resolveSibling("blockstore.db"));
  }

  Store openStore(Path folder, SimulatedProcess process) {
    return Store.open(disks.in(folder).open(folder, process), PAGE_HEAP_BYTES);
  }

  void killAll() {
    List.copyOf(running.keySet()).forEach(this::kill);
  }

  void startServer(Daemon daemon, List<String> arguments) {
    starts.put(daemon, () -> startServer(daemon, arguments));
    switch (arguments.get(0)) {
      case "node" ->
          startNode(
              new NodeHome(daemon.folder()),
              values(arguments, "--drill-index").mapToInt(Integer::parseInt).findAny());
      case "judge" ->
          startJudge(
              daemon,
              NodeAddress.parse(values(arguments, "--listen").findAny().orElseThrow()),
              values(arguments, "--genesis").map(files::getPath).toList());
      default ->
          throw new InputException("The simulation cannot run 'quorate %s'.", arguments.get(0));
    }
  }

  /** Takes whether it is only to serve its stored blocks. */
  void startEngine(NodeHome node, boolean inspect) {
    starts.put(node.engine(), () -> startEngine(node, inspect));
    SimulatedProcess process = launch(node.engine());
    EngineData data = engineData(node);
    if (inspect) {
      world.network().listen(node.rpc(), process, new RpcServer(data, Optional.empty()));
      return;
    }
    Optional<SimulatedProcess> application = processOf(node.app());
    if (application.isEmpty()) {
      process.kill();
      return;
    }
    JsonNode genesis = GenesisFile.json(node.genesis());
    Consensus consensus =
        chains.computeIfAbsent(
            Json.text(genesis, "chain_id"),
            id -> new Consensus(genesis, world.network(), world.driver(), world.newRandom()));
    var engine =
        new SimulatedEngine(
            process,
            application.get(),
            requireNonNull(applications.get(node)),
            node.validatorKey(),
            data,
            consensus);
    engines.put(node, engine);
    process.onDeath(
        () -> {
          engines.remove(node);
          if (engine.votedHeight() > 0) {
            Disk.write(
                node.signerState(),
                Json.object().put("height", Long.toString(engine.votedHeight())));
          }
        });
    application
        .get()
        .callBack(
            Duration.ZERO,
            () -> {
              process.checkAlive();
              engine.start(genesis);
              world.network().listen(node.rpc(), process, new RpcServer(data, Optional.of(engine)));
            });
  }

  private void startNode(NodeHome node, OptionalInt drill) {
    SimulatedProcess process = launch(node.app());
    Installation installation = installations.getOrDefault(node, Installation.CURRENT);
    var config =
        new NodeConfig(
            installation.release(),
            node.genesis(),
            node.snapshot(),
            node.validatorKey(),
            node.votedHeight(),
            node.settings().keep(),
            HEARTBEAT,
            drill.isPresent() ? new Drill(drill.getAsInt(), node.repairedThrough()) : Drill.NONE,
            1,
            Long.MAX_VALUE,
            0,
            () -> node.monitorSettings(QUORUM_TIMEOUT),
            () ->
                installation == Installation.FIRST
                    ? OptionalLong.empty()
                    : OptionalLong.of(engineData(node).rollBack()));
    Consumer<OutdatedReleaseException> stop =
        cause -> {
          process.log(("BAD : " + cause.getMessage() + "\n").getBytes(UTF_8));
          process.kill();
        };
    NodeCore core;
    try {
      Environment environment = world.environment(process);
      core =
          new NodeCore(
              config,
              openStore(node.store(), process),
              new SimulatedWorker(environment.scheduler()),
              environment);
    } catch (OutdatedReleaseException e) {
      stop.accept(e);
      return;
    }
    var unused =
        core.ended()
            .exceptionally(
                fault -> {
                  if (!(fault instanceof OutdatedReleaseException outdated)) {
                    world.loop().fail(fault);
                  } else if (installation != Installation.FIRST) {
                    stop.accept(outdated);
                  }
                  return false;
                });
    applications.put(
        node,
        installation == Installation.CURRENT
            ? core.application()
            : new OlderApplication(
                core.application(), installation, stop.andThen(cause -> process.checkAlive())));
    process.onDeath(core::close);
  }

  private void startJudge(Daemon daemon, NodeAddress address, List<Path> genesisFiles) {
    SimulatedProcess process = launch(daemon);
    Path docket = scratch.resolve("docket-" + disks.idOf(daemon.folder()));
    JudgeApi api =
        new JudgeApi(
            new JudgeSettings(docket, address.host(), address.port(), genesisFiles, Set.of(), null),
            process::now);
    process.onDeath(api::close);
    world.network().listen(address, process, new JudgeRoutes(api));
  }

  private SimulatedProcess launch(Daemon daemon) {
    String computer = String.valueOf(daemon.folder().getFileName());
    SimulatedProcess process =
        world.process(computer, computer + " " + daemon.role(), world.logTo(daemon.log()));
    running.put(daemon, new Running(++started, process));
    process.onDeath(() -> running.remove(daemon));
    Disk.write(daemon.pidFile(), started + "\n");
    process.log("Started.\n".getBytes(UTF_8));
    return process;
  }

  private static Stream<String> values(List<String> arguments, String flag) {
    return IntStream.range(1, arguments.size())
        .filter(i -> arguments.get(i - 1).equals(flag))
        .mapToObj(arguments::get);
  }
}
