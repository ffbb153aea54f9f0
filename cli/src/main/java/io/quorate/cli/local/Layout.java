package io.quorate.cli.local;

import io.quorate.protocol.InputException;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Json;
import java.nio.file.Path;

/** What a local cluster is made of. Node n's ports are the base, plus 100 n, plus 56 to 58. */
public record Layout(int nodes, int basePort, boolean open) {
  public static final Layout DEFAULT = new Layout(4, 26_000, false);

  private static final int VERSION = 1;
  private static final int MOST_NODES = 32;

  public Layout {
    if (nodes < 1 || nodes > MOST_NODES) {
      throw new InputException(
          "A local cluster has from 1 to %d nodes, not %d.", MOST_NODES, nodes);
    }
    if (basePort < 1_024 || basePort > 65_535 - 100 * nodes - 58) {
      throw new InputException(
          "The base port of %d node(s) must be from 1024 to %d, not %d.",
          nodes, 65_535 - 100 * nodes - 58, basePort);
    }
  }

  Ports ports(int node) {
    return new Ports(basePort + 100 * node);
  }

  static Layout read(Path file) {
    return Json.read(
        file,
        "cluster's settings",
        json -> {
          Json.checkVersion(json, VERSION);
          return new Layout(
              (int) Json.number(json, "nodes"),
              (int) Json.number(json, "basePort"),
              Json.flag(json, "open"));
        });
  }

  void write(Path file) {
    Disk.write(
        file,
        Json.object()
            .put("version", VERSION)
            .put("nodes", nodes)
            .put("basePort", basePort)
            .put("open", open));
  }

  @Override
  public String toString() {
    return nodes + " node(s), " + (open ? "open" : "closed") + ", base port " + basePort;
  }
}
