package io.quorate.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import io.quorate.cli.common.Action;
import io.quorate.operations.cluster.Layout;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.InputException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that shape a new local cluster. */
final class LayoutOptions {
  @Option(
      names = "--nodes",
      order = 1,
      paramLabel = "N",
      description = "How many validators (default: 4; with shards, 1 on each).")
  @Nullable Integer nodes;

  @Option(
      names = "--base-port",
      order = 2,
      paramLabel = "B",
      description =
          "Where the cluster's ports begin. Clients reach node 1 at this port plus 157, node 2 at"
              + " plus 257, and so on (default: QUORATE_BASE_PORT, or 26000).")
  @Nullable Integer basePort;

  @Option(
      names = "--open",
      order = 3,
      negatable = true,
      description =
          "Let anyone write, even without signing (default: only keys that an admin has given a"
              + " grant).")
  @Nullable Boolean open;

  @Option(
      names = "--drills",
      order = 4,
      negatable = true,
      description =
          "To practise disputes, let a write to the key 'wrong' make nodes compute a false state"
              + " (default: off; in the demo, on).")
  @Nullable Boolean drills;

  @Option(
      names = "--keep",
      order = 5,
      paramLabel = "N",
      description = "Keep the last N heights, or all (the default).")
  @Nullable String keep;

  @Option(
      names = "--shards",
      order = 6,
      paramLabel = "K",
      description = "Spread the tree over this many chains (default: 1).")
  @Nullable Integer shards;

  @Option(
      names = "--directory",
      order = 7,
      negatable = true,
      description =
          "Also run a node directory, in which clients can look the nodes up (default: none).")
  @Nullable Boolean directory;

  /** Returns four nodes with drills, on the first free ports above the local cluster's. */
  Layout forDispute(Action command) {
    if (nodes != null
        || open != null
        || drills != null
        || keep != null
        || shards != null
        || directory != null) {
      throw new InputException("--dispute needs its own four nodes, and takes only --base-port.");
    }
    return IntStream.rangeClosed(1, 10)
        .mapToObj(
            step ->
                new Layout(
                    4,
                    requireNonNullElse(basePort, defaultBasePort(command) + 500 * step),
                    true,
                    true))
        .filter(layout -> basePort != null || layout.firstTaken(command.host()).isEmpty())
        .findFirst()
        .orElseThrow(
            () -> new InputException("No free ports were found. Choose some with --base-port."));
  }

  /**
   * Returns the layout that the flags ask for. What they leave open is as in the existing cluster,
   * if there is one.
   */
  Layout resolve(Action command, boolean demo) {
    LocalCluster cluster = command.cluster();
    Layout other =
        cluster.exists()
            ? cluster.layout()
            : new Layout(Layout.DEFAULT.nodes(), defaultBasePort(command), demo, demo);
    return new Layout(
        requireNonNullElse(
            nodes, shards != null && shards > 1 && other.shards() == 1 ? 1 : other.nodes()),
        requireNonNullElse(basePort, other.basePort()),
        requireNonNullElse(open, other.open()),
        requireNonNullElse(drills, other.drills()),
        keep == null ? other.keep() : NodeSettings.keep(keep),
        requireNonNullElse(shards, other.shards()),
        requireNonNullElse(directory, other.directory()));
  }

  private static int defaultBasePort(Action command) {
    try {
      return command
          .setting(null, "BASE_PORT")
          .map(Integer::parseInt)
          .orElse(Layout.DEFAULT.basePort());
    } catch (NumberFormatException e) {
      throw new InputException("QUORATE_BASE_PORT must be a port number.");
    }
  }
}
