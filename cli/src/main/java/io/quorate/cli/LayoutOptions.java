package io.quorate.cli;

import static java.util.Objects.requireNonNullElse;

import io.quorate.cli.local.Cluster;
import io.quorate.cli.local.Layout;
import io.quorate.protocol.InputException;
import io.quorate.proxy.files.Home;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that shape a new local cluster. */
final class LayoutOptions {
  @Option(
      names = "--nodes",
      order = 1,
      paramLabel = "N",
      description = "How many validators (default: 4).")
  @Nullable Integer nodes;

  @Option(
      names = "--base-port",
      order = 2,
      paramLabel = "B",
      description = "Put node n's RPC on B+100n+57 (default: QUORATE_BASE_PORT, or 26000).")
  @Nullable Integer basePort;

  @Option(
      names = "--open",
      order = 3,
      negatable = true,
      description = "Let anyone write, and take plain text (default: only keys with a grant).")
  @Nullable Boolean open;

  /**
   * Returns the layout that the flags ask for. What they leave open is as in the existing cluster,
   * if there is one.
   */
  Layout resolve(Cluster cluster, boolean openByDefault) {
    Layout other =
        cluster.exists()
            ? cluster.layout()
            : new Layout(Layout.DEFAULT.nodes(), defaultBasePort(), openByDefault);
    return new Layout(
        requireNonNullElse(nodes, other.nodes()),
        requireNonNullElse(basePort, other.basePort()),
        requireNonNullElse(open, other.open()));
  }

  /** Makes the cluster if need be, and starts it. */
  void up(Cluster cluster, boolean openByDefault) {
    Layout wanted = resolve(cluster, openByDefault);
    if (!cluster.exists()) {
      cluster.init(wanted);
    } else if (!wanted.equals(cluster.layout())) {
      throw new InputException(
          "The local cluster has %s, but you asked for %s. Leave those flags out, or give them to"
              + " 'quorate cluster reset', which erases its data.",
          cluster.layout(), wanted);
    }
    cluster.start(cluster.nodes());
  }

  private static int defaultBasePort() {
    try {
      return Home.variable("QUORATE_BASE_PORT")
          .map(Integer::parseInt)
          .orElse(Layout.DEFAULT.basePort());
    } catch (NumberFormatException e) {
      throw new InputException("QUORATE_BASE_PORT must be a port number.");
    }
  }
}
