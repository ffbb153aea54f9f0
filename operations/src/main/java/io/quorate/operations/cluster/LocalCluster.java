package io.quorate.operations.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.machine.Drill;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Ports;
import io.quorate.operations.node.AggregatorHome;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.recovery.Switchover;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.KnownCode;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The local cluster: nodes and a Judge on loopback, under the user's home. */
public final class LocalCluster {
  public static final String PROFILE = "local";

  private static final Duration PORT_RELEASE = Duration.ofSeconds(2);

  /** Some of the nodes, and perhaps the Judge and the directory. */
  public record Parts(List<NodeHome> nodes, boolean judge, boolean directory) {
    Parts(List<NodeHome> nodes, boolean judge) {
      this(nodes, judge, false);
    }
  }

  private final Home home;
  private final Host host;

  private final int shard;

  public LocalCluster(Home home, Host host) {
    this(home, host, 0);
  }

  private LocalCluster(Home home, Host host, int shard) {
    this.home = home;
    this.host = host;
    this.shard = shard;
  }

  /** Returns each shard as a cluster of its own nodes and the Judge, or this if it is one chain. */
  public List<LocalCluster> chains() {
    int count = layout().shards();
    return shard != 0 || count == 1
        ? List.of(this)
        : IntStream.rangeClosed(1, count)
            .mapToObj(number -> new LocalCluster(home, host, number))
            .toList();
  }

  public LocalCluster chainOf(NodeHome node) {
    return chains().stream().filter(chain -> chain.nodes().contains(node)).findAny().orElseThrow();
  }

  /** Returns which shard this is, or 0 for the whole cluster. */
  public int shard() {
    return shard;
  }

  Path profileFile() {
    return shard <= Shard.FIRST
        ? home.profile(PROFILE)
        : new ShardProfiles(home.profile(PROFILE)).file(shard);
  }

  public Home home() {
    return home;
  }

  public Host host() {
    return host;
  }

  /** Returns all of the cluster that this is a shard of. */
  LocalCluster whole() {
    return new LocalCluster(home, host);
  }

  public Path folder() {
    return home.folder().resolve("cluster");
  }

  public Path genesis() {
    return folder()
        .resolve("genesis" + (shard <= Shard.FIRST ? "" : Shard.suffix(shard)) + ".json");
  }

  public boolean exists() {
    return Files.exists(layoutFile());
  }

  @CanIgnoreReturnValue
  public Layout layout() {
    if (!exists()) {
      throw new InputException(
          "There is no local cluster in %s. Make and start one with 'quorate cluster up'.",
          home.folder());
    }
    return Layout.read(layoutFile());
  }

  public List<NodeHome> nodes() {
    layout();
    return IntStream.rangeClosed(1, Layout.MOST_NODES)
        .mapToObj(this::node)
        .filter(NodeHome::exists)
        .filter(
            node ->
                shard == 0 || Shard.numberOf(GenesisFile.trust(node.genesis()).chainId()) == shard)
        .toList();
  }

  public LocalJudge judge() {
    return new LocalJudge(folder().resolve(LocalJudge.NAME), layout().judgePort(), host);
  }

  public Optional<LocalAggregator> directory() {
    return Optional.of(layout())
        .filter(Layout::directory)
        .map(
            layout ->
                new LocalAggregator(
                    new AggregatorHome(folder().resolve(AggregatorHome.NAME)),
                    layout.directoryPort(),
                    host));
  }

  /**
   * Takes a layout that differs only in having a directory, and returns whether it was one. That
   * needs no new chain.
   */
  boolean addDirectory(Layout wanted) {
    Layout now = layout();
    boolean added =
        wanted.equals(
            new Layout(
                now.nodes(),
                now.basePort(),
                now.open(),
                now.drills(),
                now.keep(),
                now.shards(),
                true));
    if (added) {
      wanted.write(layoutFile());
    }
    return added;
  }

  public Parts all() {
    return new Parts(nodes(), true, true);
  }

  /**
   * Returns the named parts ({@code node2}, just {@code 2}, {@code judge} or {@code directory}), or
   * all if none is named.
   */
  public Parts parts(List<String> names) {
    List<NodeHome> all = nodes();
    return names.isEmpty()
        ? all()
        : new Parts(
            names.stream()
                .filter(
                    name ->
                        !name.equals(LocalJudge.NAME)
                            && !(name.equals(AggregatorHome.NAME) && layout().directory()))
                .map(
                    name ->
                        all.stream()
                            .filter(
                                node ->
                                    node.name().equals(name) || node.name().equals("node" + name))
                            .findAny()
                            .orElseThrow(
                                () ->
                                    new InputException(
                                        "The cluster has %s and judge. There is no %s.",
                                        all.stream().map(NodeHome::name).collect(joining(", ")),
                                        Printable.brief(name))))
                .distinct()
                .toList(),
            names.contains(LocalJudge.NAME),
            names.contains(AggregatorHome.NAME));
  }

  /** Runs an action while no other command changes the cluster. */
  public void exclusively(Runnable action) {
    Disk.locked(home.folder().resolve("cluster.lock"), action);
  }

  /**
   * Makes the cluster if there is none, and starts it. One that is there must have this layout, but
   * may gain a directory.
   */
  public void up(Layout wanted) {
    if (!exists()) {
      init(wanted);
    } else if (!wanted.equals(layout()) && !addDirectory(wanted)) {
      throw new InputException(
          "The local cluster has %s, but you asked for %s. Leave those flags out, or give them to"
              + " 'quorate cluster reset', which erases its data.",
          layout(), wanted);
    }
    start(all());
  }

  public void init(Layout layout) {
    if (exists()) {
      throw new InputException(
          "There is a local cluster in %s already. Start it with 'quorate cluster start', or erase"
              + " it and begin anew with 'quorate cluster reset'.",
          folder());
    }
    if (Files.exists(home.profile(PROFILE))) {
      throw foreignProfile();
    }
    checkFree(layout);
    List<Map<NodeHome, Ports>> nodes =
        Stream.<Map<NodeHome, Ports>>generate(LinkedHashMap::new).limit(layout.shards()).toList();
    IntStream.rangeClosed(1, layout.nodes() * layout.shards())
        .forEach(n -> nodes.get((n - 1) / layout.nodes()).put(node(n), layout.ports(n)));
    NewChain.create(
        home,
        PROFILE,
        nodes,
        layout.open(),
        NodeAddress.loopback(layout.judgePort()),
        layout.keep(),
        host);
    IntStream.range(0, layout.shards())
        .forEach(
            i ->
                Disk.copy(
                    node(i * layout.nodes() + 1).genesis(),
                    new LocalCluster(home, host, i + 1).genesis()));
    layout.write(layoutFile());
    host.progress(
        "Made a local cluster ("
            + layout
            + ") in "
            + folder()
            + ". Its profile is '"
            + PROFILE
            + "'.");
  }

  /** Erases the cluster for a new one, but only once the new one's ports are known to be free. */
  public void reset(Layout layout) {
    if (exists()) {
      if (!ownsProfile()) {
        throw foreignProfile();
      }
      stop(all());
    }
    checkFree(layout);
    delete();
    init(layout);
  }

  /**
   * Starts those that are not running, and returns when all are ready. If they cannot be, it stops
   * them again.
   */
  public void start(Parts chosen) {
    Parts down = down(chosen);
    try {
      launch(chosen);
      List<NodeHome> sound = chosen.nodes().stream().filter(node -> !node.isInDispute()).toList();
      if (sound.size() < chosen.nodes().size()) {
        host.progress(
            "Some nodes are halted by a dispute. See 'quorate judge cases', and run 'quorate"
                + " cluster repair'.");
      }
      for (LocalCluster chain : chains()) {
        List<NodeHome> own = chain.nodes().stream().filter(sound::contains).toList();
        if (!own.isEmpty()) {
          new Readiness(chain, own).await();
        }
      }
    } catch (RuntimeException e) {
      stop(down);
      throw e;
    }
  }

  /** Returns when the processes are gone and have let go of their ports. */
  public void stop(Parts chosen) {
    List<NodeHome> started = chosen.nodes().stream().filter(NodeHome::wasStarted).toList();
    host.stop(started.stream().map(NodeHome::engine).toList());
    host.stop(
        Stream.concat(
                started.stream().map(NodeHome::app),
                Stream.concat(
                    Stream.of(judge().daemon()).filter(judge -> chosen.judge()),
                    directory()
                        .filter(directory -> chosen.directory())
                        .map(directory -> directory.home().daemon())
                        .stream()))
            .toList());
    host.environment()
        .deadline(PORT_RELEASE)
        .await(() -> started.stream().allMatch(node -> node.ports().firstTaken(host).isEmpty()));
  }

  public void delete() {
    if (exists()) {
      stop(all());
      if (ownsProfile()) {
        Disk.delete(home.profile(PROFILE));
        Disk.delete(KnownCode.fileOf(home.profile(PROFILE)));
        Disk.delete(new ShardProfiles(home.profile(PROFILE)).folder());
      }
    }
    Disk.delete(folder());
  }

  /** Starts those that are not running, and does not wait for the chain. */
  void launch(Parts chosen) {
    chains().forEach(LocalCluster::finishSwitch);
    // Building the engine can fail, and nothing should have started by then.
    var unused = host.engine();
    List<NodeHome> down = down(chosen).nodes();
    // An engine never reconnects to its application, so the two restart together.
    stop(new Parts(down, false));
    for (NodeHome node : down) {
      node.ports()
          .firstTaken(host)
          .ifPresent(
              port -> {
                throw new InputException(
                    "Port %d, which %s needs, is taken. Stop the program that has it. Or erase the"
                        + " cluster and move it: quorate cluster reset --base-port 27000",
                    port, node.name());
              });
    }
    LocalCluster whole = whole();
    whole.chains().get(0).refreshProfile();
    directory()
        .ifPresent(
            directory -> {
              directory.enrol(whole.nodes());
              Profile.update(
                  home.profile(PROFILE),
                  profile ->
                      profile.aggregators().isEmpty()
                          ? profile.finding(List.of(directory.address()))
                          : profile);
              if (chosen.directory()) {
                directory.launch();
              }
            });
    if (chosen.judge()) {
      judge()
          .launch(
              Stream.concat(
                      whole.chains().stream().map(LocalCluster::genesis),
                      Disk.names(retired(), ".json").stream()
                          .map(id -> retired().resolve(id + ".json")))
                  .toList());
    }
    if (!down.isEmpty()) {
      host.progress(
          "Starting "
              + down.stream().map(NodeHome::name).collect(joining(", "))
              + "."
              + (layout().drills()
                  ? " Drills are on: a write to the key 'wrong' makes each node whose digit it"
                      + " contains faulty."
                  : ""));
    }
    for (NodeHome node : down) {
      List<String> arguments = new ArrayList<>(node.nodeArguments());
      int number = numberOf(node);
      if (layout().drills() && number <= Drill.HIGHEST_DIGIT) {
        arguments.addAll(List.of("--drill-index", Integer.toString(number)));
      }
      node.abciSocket(host).prepare();
      host.startServer(node.app(), "1g", arguments);
    }
    for (NodeHome node : down) {
      // An engine that finds no application sleeps for 3 s before it tries again.
      Readiness.awaitListener(node.name(), node.app(), node.abciSocket(host).address(), host);
      host.startEngine(node.engine(), node.engineArguments());
    }
    if (chosen.judge()) {
      judge().awaitReady();
    }
    directory().filter(directory -> chosen.directory()).ifPresent(LocalAggregator::awaitReady);
  }

  /**
   * Moves the stopped cluster to the chain that takes over from its own. The old genesis and
   * profile are kept.
   */
  void switchTo(Path successor) {
    String old = GenesisFile.trust(genesis()).chainId();
    Disk.copy(genesis(), retired().resolve(old + ".json"));
    Profile retired =
        Profile.fresh(GenesisFile.trust(genesis()), host.environment().now())
            .judgedBy(judge().address());
    (Files.exists(profileFile()) ? retired.merged(Profile.read(profileFile())) : retired)
        .write(home.retiredProfile(PROFILE, old));
    Disk.write(pendingSwitch(), folder().relativize(successor).toString());
    finishSwitch();
  }

  /** Once a successor is chosen, no node starts until all are on it, even after a crash. */
  void finishSwitch() {
    if (Files.exists(pendingSwitch())) {
      Path successor = folder().resolve(new String(Disk.read(pendingSwitch(), 1_000), UTF_8));
      nodes().forEach(node -> Switchover.run(node, successor, host));
      Disk.copy(successor, genesis());
      Profile.update(
          profileFile(),
          old -> old.movedTo(GenesisFile.trust(successor), host.environment().now()));
      Disk.delete(pendingSwitch());
    } else if (nodes().stream().allMatch(this::wasSwitchedByHand)) {
      switchTo(nodes().get(0).genesis());
    }
  }

  private boolean wasSwitchedByHand(NodeHome node) {
    return GenesisFile.succession(node.genesis())
        .filter(from -> from.oldChainId().equals(GenesisFile.trust(genesis()).chainId()))
        .isPresent();
  }

  private Path pendingSwitch() {
    return folder().resolve("switching-to" + Shard.suffix(shard));
  }

  private Parts down(Parts chosen) {
    return new Parts(
        chosen.nodes().stream().filter(node -> !node.isRunning(host)).toList(),
        chosen.judge() && !host.isRunning(judge().daemon()),
        chosen.directory()
            && directory()
                .filter(directory -> host.isRunning(directory.home().daemon()))
                .isEmpty());
  }

  Path retired() {
    return folder().resolve("retired");
  }

  /** These validators are the user's own processes, so starting them vouches for them. */
  private void refreshProfile() {
    Path file = home.profile(PROFILE);
    if (!Files.exists(file)) {
      NewChain.writeProfile(home, PROFILE, nodes(), host);
    } else if (!ownsProfile()) {
      throw foreignProfile();
    } else {
      // A genesis without a Judge is from before profiles had one.
      NodeAddress missing = GenesisFile.judge(genesis()) == null ? judge().address() : null;
      Profile.update(file, profile -> profile.renewed(host.environment().now()).judgedBy(missing));
      new ShardProfiles(file).renew(host.environment().now());
    }
  }

  /**
   * Whether the profile of that name is of this cluster's chain, or of one that it took over from.
   */
  private boolean ownsProfile() {
    Path file = home.profile(PROFILE);
    if (!Files.exists(file)) {
      return true;
    }
    String chainId = Profile.read(file).trust().chainId();
    return chainId.equals(GenesisFile.trust(genesis()).chainId())
        || Disk.names(retired(), ".json").contains(chainId);
  }

  private InputException foreignProfile() {
    return new InputException(
        "The local cluster needs the profile name '%s', and yours of that name trusts another"
            + " chain. Rename or delete %s.",
        PROFILE, home.profile(PROFILE));
  }

  private void checkFree(Layout layout) {
    layout
        .firstTaken(host)
        .ifPresent(
            port -> {
              throw new InputException(
                  "%s, is taken. Stop the program that has it, or choose other ports, as with"
                      + " --base-port %d.",
                  port, layout.basePort() == 27_000 ? 28_000 : 27_000);
            });
  }

  static int numberOf(NodeHome node) {
    return Integer.parseInt(node.name().substring("node".length()));
  }

  public NodeHome node(int number) {
    return new NodeHome(folder().resolve("node" + number));
  }

  private Path layoutFile() {
    return folder().resolve("cluster.json");
  }
}
