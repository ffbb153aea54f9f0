package io.quorate.operations.cluster;

import io.quorate.node.Retention;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Ports;
import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a local cluster is made of. Node n's ports are the base, plus 100 n, plus 55 to 59, the
 * Judge's is the base plus 80, and the directory's the base plus 70.
 *
 * @param nodes how many each shard began with
 */
public record Layout(
    int nodes,
    int basePort,
    boolean open,
    boolean drills,
    long keep,
    int shards,
    boolean directory) {
  public static final Layout DEFAULT = new Layout(4, 26_000, false, false);

  private static final int VERSION = 1;
  static final int MOST_NODES = 32;

  public Layout(int nodes, int basePort, boolean open, boolean drills) {
    this(nodes, basePort, open, drills, Retention.ALL, 1, false);
  }

  public Layout {
    if (shards < 1 || shards > Limits.SHARDS) {
      throw new InputException("A tree has from 1 to %d shards, not %d.", Limits.SHARDS, shards);
    }
    long all = (long) nodes * shards;
    if (all < 1 || all > MOST_NODES) {
      throw new InputException("A local cluster has from 1 to %d nodes, not %d.", MOST_NODES, all);
    }
    if (basePort < 1_024 || basePort > 65_535 - 100 * all - 59) {
      throw new InputException(
          "The base port of %d node(s) must be from 1024 to %d, not %d.",
          all, 65_535 - 100 * all - 59, basePort);
    }
  }

  Ports ports(int node) {
    return new Ports(basePort + 100 * node);
  }

  int directoryPort() {
    return basePort + 70;
  }

  int judgePort() {
    return basePort + 80;
  }

  /** Returns the first of its ports that some program has, and who needs it. */
  public Optional<String> firstTaken(Host host) {
    return Stream.concat(
            IntStream.rangeClosed(1, nodes * shards)
                .boxed()
                .flatMap(
                    n ->
                        ports(n).firstTaken(host).stream()
                            .mapToObj(port -> "Port " + port + ", which node" + n + " needs")),
            Stream.of(judgePort())
                .filter(port -> !host.isFree(port))
                .map(port -> "Port " + port + ", which the Judge needs"))
        .findFirst();
  }

  static Layout read(Path file) {
    return JsonFile.read(
        file,
        "cluster's settings",
        json -> {
          Json.checkVersion(json, VERSION);
          return new Layout(
              (int) Json.number(json, "nodes"),
              (int) Json.number(json, "basePort"),
              Json.flag(json, "open"),
              Json.flag(json, "drills"),
              NodeSettings.keep(json),
              (int) Json.number(json, "shards", 1),
              Json.flag(json, "directory"));
        });
  }

  void write(Path file) {
    Disk.write(
        file,
        Json.object()
            .put("version", VERSION)
            .put("nodes", nodes)
            .put("shards", shards)
            .put("directory", directory)
            .put("basePort", basePort)
            .put("open", open)
            .put("drills", drills)
            .put("keep", NodeSettings.keepText(keep)));
  }

  @Override
  public String toString() {
    return (shards > 1 ? shards + " shards of " : "")
        + nodes
        + " node(s), "
        + (open ? "open" : "closed")
        + (drills ? ", drills on" : "")
        + (directory ? ", with a directory" : "")
        + (keep == Retention.ALL ? "" : ", keeping " + keep + " heights")
        + ", base port "
        + basePort;
  }
}
