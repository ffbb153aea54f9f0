package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs a cluster's nodes with a relay on every link, and does them harm that it then undoes. */
final class Faults implements AutoCloseable {
  enum Fault {
    KILL_APP,
    KILL_ENGINE,
    KILL_NODE,
    KILL_ALL,
    KILL_JUDGE,
    RESTART,
    PAUSE_APP,
    PAUSE_ENGINE,
    ISOLATE,
    SPLIT,
    CUT
  }

  private record Way(int from, int to) {}

  private static final List<Integer> NODES = List.of(1, 2, 3, 4);

  private final TestCluster cluster;
  private final Processes processes = new Processes();
  private final Map<Way, Relay> links = new HashMap<>();

  Faults(TestCluster cluster) throws IOException {
    this.cluster = cluster;
    for (int from : NODES) {
      Path config = cluster.node(from).config().file();
      String text = Files.readString(config);
      for (int to : NODES) {
        if (to != from) {
          Relay relay = new Relay(cluster.node(to).ports().p2p());
          links.put(new Way(from, to), relay);
          text =
              text.replace(
                  "@127.0.0.1:" + cluster.node(to).ports().p2p(), "@127.0.0.1:" + relay.port());
        }
      }
      Files.writeString(config, text);
    }
    startAll();
    NODES.forEach(n -> Web.awaitHealthy(cluster.node(n)));
  }

  /** Returns what undoes the fault. */
  Runnable inject(Fault fault, int node) {
    int other = node % NODES.size() + 1;
    String app = "node" + node + "-app";
    String engine = "node" + node + "-engine";
    return switch (fault) {
      case KILL_APP -> kill(app);
      case KILL_ENGINE -> kill(engine);
      case KILL_NODE -> kill(app, engine);
      case KILL_ALL ->
          kill(
              NODES.stream()
                  .flatMap(n -> Stream.of("node" + n + "-app", "node" + n + "-engine"))
                  .toArray(String[]::new));
      case KILL_JUDGE -> kill("judge");
      case RESTART -> {
        assertThat(processes.stop(app)).isEqualTo(143);
        yield this::startAll;
      }
      case PAUSE_APP -> pause(app);
      case PAUSE_ENGINE -> pause(engine);
      case ISOLATE -> part(way -> way.from() == node || way.to() == node, Relay::stall);
      case SPLIT ->
          part(
              way ->
                  Set.of(node, other).contains(way.from())
                      != Set.of(node, other).contains(way.to()),
              Relay::stall);
      case CUT -> part(way -> way.from() == node || way.to() == node, Relay::cut);
    };
  }

  /** Returns the processes that have ended although no fault is on them. */
  List<String> ended() {
    return Stream.concat(
            Stream.of("judge"),
            NODES.stream().flatMap(n -> Stream.of("node" + n + "-app", "node" + n + "-engine")))
        .filter(name -> !processes.isAlive(name))
        .toList();
  }

  private void startAll() {
    if (!processes.isAlive("judge")) {
      processes.start(
          cluster.user,
          "judge",
          "./quorate judge serve --genesis '"
              + cluster.cluster.genesis()
              + "' --listen "
              + cluster.cluster.judge().address());
    }
    NODES.parallelStream()
        .forEach(
            n ->
                processes.startNode(
                    cluster.user, "node" + n, cluster.node(n), "--drill-index " + n));
    processes.awaitPort("judge", cluster.cluster.judge().port());
  }

  private Runnable kill(String... names) {
    processes.kill(names);
    return this::startAll;
  }

  private Runnable pause(String name) {
    long pid = processes.pid(name);
    cluster.user.shell("kill -STOP " + pid).ok();
    return () -> cluster.user.shell("kill -CONT " + pid).ok();
  }

  private Runnable part(Predicate<Way> crossing, Consumer<Relay> harm) {
    List<Relay> chosen =
        links.entrySet().stream()
            .filter(link -> crossing.test(link.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    chosen.forEach(harm);
    return () -> chosen.forEach(Relay::heal);
  }

  @Override
  public void close() throws IOException {
    processes.close();
    for (Relay link : links.values()) {
      link.close();
    }
  }
}
