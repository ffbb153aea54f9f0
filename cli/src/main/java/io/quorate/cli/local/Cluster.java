package io.quorate.cli.local;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.GenesisFile;
import io.quorate.proxy.files.Home;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.rpc.Deadline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The local cluster: nodes on loopback, under the user's home. */
public final class Cluster {
  public static final String PROFILE = "local";

  private static final Duration PORT_RELEASE = Duration.ofSeconds(2);

  private final Home home;
  private final Consumer<String> progress;

  public Cluster(Home home, Consumer<String> progress) {
    this.home = home;
    this.progress = progress;
  }

  public Path folder() {
    return home.folder().resolve("cluster");
  }

  public Path genesis() {
    return folder().resolve("genesis.json");
  }

  public boolean exists() {
    return Files.exists(layoutFile());
  }

  public Layout layout() {
    if (!exists()) {
      throw new InputException(
          "There is no local cluster in %s. Make and start one with 'quorate cluster up'.",
          home.folder());
    }
    return Layout.read(layoutFile());
  }

  public List<NodeHome> nodes() {
    return IntStream.rangeClosed(1, layout().nodes()).mapToObj(this::node).toList();
  }

  /** Returns the named nodes ({@code node2}, or just {@code 2}), or all if none is named. */
  public List<NodeHome> nodes(List<String> names) {
    List<NodeHome> all = nodes();
    return names.isEmpty()
        ? all
        : names.stream()
            .map(
                name ->
                    all.stream()
                        .filter(
                            node -> node.name().equals(name) || node.name().equals("node" + name))
                        .findAny()
                        .orElseThrow(
                            () ->
                                new InputException(
                                    "The nodes are node1 to node%d. There is no %s.",
                                    all.size(), Printable.brief(name))))
            .distinct()
            .toList();
  }

  /** Runs an action while no other command changes the cluster. */
  public void exclusively(Runnable action) {
    Disk.locked(home.folder().resolve("cluster.lock"), action);
  }

  public void init(Layout layout) {
    if (exists()) {
      throw new InputException(
          "There is a local cluster in %s already. Start it with 'quorate cluster start', or erase"
              + " it and begin anew with 'quorate cluster reset'.",
          folder());
    }
    checkFree(layout);
    Map<NodeHome, Ports> nodes = new LinkedHashMap<>();
    IntStream.rangeClosed(1, layout.nodes()).forEach(n -> nodes.put(node(n), layout.ports(n)));
    NewChain.create(home, PROFILE, nodes, layout.open());
    JsonNode shared = Json.read(node(1).genesis(), "genesis file", json -> json);
    Disk.write(genesis(), shared);
    layout.write(layoutFile());
    progress.accept(
        "Made a local cluster ("
            + layout
            + ") in "
            + folder()
            + ". Commands now use its profile, '"
            + PROFILE
            + "'.");
  }

  /** Erases the cluster for a new one, but only once the new one's ports are known to be free. */
  public void reset(Layout layout) {
    if (exists()) {
      stop(nodes());
    }
    checkFree(layout);
    delete();
    init(layout);
  }

  /**
   * Starts those that are not running, and returns when all are ready. If they cannot be, it stops
   * them again.
   */
  public void start(List<NodeHome> chosen) {
    Path engine = Engine.binary(progress);
    List<NodeHome> down = chosen.stream().filter(node -> !node.isRunning()).toList();
    // An engine never reconnects to its application, so the two restart together.
    stop(down);
    for (NodeHome node : down) {
      node.ports()
          .firstTaken()
          .ifPresent(
              port -> {
                throw new InputException(
                    "Port %d, which %s needs, is taken. Stop the program that has it. Or erase the"
                        + " cluster and move it: quorate cluster reset --base-port 27000",
                    port, node.name());
              });
    }
    refreshProfile();
    try {
      launch(down, engine);
      new Readiness(home, nodes(), chosen, progress).await();
    } catch (RuntimeException e) {
      stop(down);
      throw e;
    }
  }

  /** Returns when the processes are gone and have let go of their ports. */
  public void stop(List<NodeHome> chosen) {
    List<NodeHome> started = chosen.stream().filter(NodeHome::wasStarted).toList();
    Daemon.stop(started.stream().map(NodeHome::engine).toList());
    Daemon.stop(started.stream().map(NodeHome::app).toList());
    Deadline.in(PORT_RELEASE)
        .await(() -> started.stream().allMatch(node -> node.ports().firstTaken().isEmpty()));
  }

  public void delete() {
    if (exists()) {
      stop(nodes());
      Disk.delete(home.profile(PROFILE));
    }
    Disk.delete(folder());
  }

  private void launch(List<NodeHome> down, Path engine) {
    if (!down.isEmpty()) {
      progress.accept("Starting " + down.stream().map(NodeHome::name).collect(joining(", ")) + ".");
    }
    for (NodeHome node : down) {
      List<String> command =
          new ArrayList<>(
              List.of(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-Xmx1g",
                  "-XX:+UseSerialGC",
                  "-XX:+ExitOnOutOfMemoryError"));
      command.addAll(node.nodeArguments());
      node.app().start(new ProcessBuilder(command));
    }
    for (NodeHome node : down) {
      // An engine that finds no application sleeps for 3 s before it tries again.
      Readiness.awaitPort(node, node.app(), node.ports().abci());
      node.engine().start(Engine.command(engine, node.engineArguments()));
    }
  }

  /** These validators are the user's own processes, so starting them vouches for them. */
  private void refreshProfile() {
    Path file = home.profile(PROFILE);
    if (Files.exists(file)
        && Profile.read(file).trust().chainId().equals(GenesisFile.trust(genesis()).chainId())) {
      Profile.update(file, profile -> profile.renewed(Instant.now()));
    } else {
      NewChain.writeProfile(home, PROFILE, nodes());
    }
  }

  private static void checkFree(Layout layout) {
    IntStream.rangeClosed(1, layout.nodes())
        .forEach(
            n ->
                layout
                    .ports(n)
                    .firstTaken()
                    .ifPresent(
                        port -> {
                          throw new InputException(
                              "Port %d, which node%d needs, is taken. Stop the program that has it,"
                                  + " or choose other ports, as with --base-port %d.",
                              port, n, layout.basePort() == 27_000 ? 28_000 : 27_000);
                        }));
  }

  private NodeHome node(int number) {
    return new NodeHome(folder().resolve("node" + number));
  }

  private Path layoutFile() {
    return folder().resolve("cluster.json");
  }
}
