package io.quorate.operations.cluster;

import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Logs;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.tx.Command;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Waits until started nodes serve verified reads and take writes. */
final class Readiness {

  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration SECOND_LOOK = Duration.ofMillis(100);

  /** From this age, two more heartbeats could leave the newest header too old for a read. */
  private static final Duration FRESH = Duration.ofSeconds(30);

  private final Home home;
  private final Path profile;
  private final List<NodeHome> chosen;
  private final List<NodeHome> running;
  private final boolean quorum;
  private final Host host;
  private final Deadline deadline;
  private String waitingFor = "";

  Readiness(LocalCluster chain, List<NodeHome> chosen) {
    this.host = chain.host();
    this.deadline = host.environment().deadline(PATIENCE);
    List<NodeHome> all = chain.nodes();
    this.home = chain.home();
    this.profile = chain.profileFile();
    this.chosen = chosen;
    this.running =
        all.stream()
            .filter(node -> chosen.contains(node) || (node.isRunning(host) && !node.isInDispute()))
            .toList();
    this.quorum = 3 * running.size() > 2 * all.size();
  }

  static void awaitPort(String owner, Daemon daemon, int port, Host host) {
    awaitListener(
        owner, daemon, new InetSocketAddress(InetAddress.getLoopbackAddress(), port), host);
  }

  static void awaitListener(String owner, Daemon daemon, SocketAddress address, Host host) {
    if (!host.environment()
        .deadline(PATIENCE)
        .await(() -> isAlive(owner, daemon, host) && host.accepts(address))) {
      throw new UnreachableException(
          "The "
              + daemon.role()
              + " of "
              + owner
              + " did not listen on "
              + address
              + " in time. See "
              + daemon.log());
    }
  }

  void await() {
    chosen.forEach(node -> awaitPort(node.name(), node.engine(), node.ports().rpc(), host));
    if (!quorum) {
      host.progress(
          "Only "
              + running.size()
              + " node(s) run, which is no quorum. The chain stands still until more are started.");
      return;
    }
    ClientSettings settings =
        ClientSettings.DEFAULT
            .withEnvironment(host.environment())
            .withNodes(chosen.stream().map(NodeHome::rpc).toList());
    try (ChainClient chain = new ChainClient(profile, settings)) {
      if (chain.firstFalseHeader() != Long.MAX_VALUE) {
        host.progress(
            "A verdict has convicted this chain, and the profile refuses it. Run 'quorate cluster"
                + " repair'.");
        return;
      }
      awaitEach(chain, this::checkJoined);
      // The first block after a pause bears the time of the pause's start. An empty command brings
      // a second at once.
      if (chain.readSettled().header().time().isBefore(host.environment().now().minus(FRESH))) {
        try (ChainWriter writer =
            chain.writer(home.ensureKey(NewChain.ADMIN_KEY, host.environment()))) {
          writer.write(Command.of());
        } catch (QuorateException e) {
          host.progress("Waiting for the chain's heartbeat. " + e.getMessage());
        }
      }
      awaitEach(
          chain,
          node ->
              chain
                  .light()
                  .current(node)
                  .checkFresh(host.environment().now(), FRESH.plusSeconds(10)));
    }
  }

  private void checkJoined(EngineRpc node) {
    if (!node.isFollowing()) {
      throw new NodeFailure("It is still catching up.", true);
    }
    if (node.peerCount() < running.size() - 1) {
      throw new NodeFailure("It has not met all the other nodes.", true);
    }
  }

  private void awaitEach(ChainClient chain, Consumer<EngineRpc> check) {
    for (NodeHome node : chosen) {
      if (!deadline.await(
          () ->
              isAlive(node.name(), node.app(), host)
                  && isAlive(node.name(), node.engine(), host)
                  && passes(chain, node, check))) {
        throw new UnreachableException(
            node.name() + " was not ready in time. " + waitingFor + " See 'quorate cluster logs'.");
      }
    }
  }

  private boolean passes(ChainClient chain, NodeHome node, Consumer<EngineRpc> check) {
    try {
      check.accept(chain.nodes().rpc(node.rpc(), chain.nodes().newDeadline()));
      return true;
    } catch (RuntimeException e) {
      waitingFor = NodeProblem.of(node.rpc(), e).reason();
      return false;
    }
  }

  private static boolean isAlive(String owner, Daemon daemon, Host host) {
    // A process shows no arguments for an instant while it starts, so this looks for a moment.
    if (!host.environment().deadline(SECOND_LOOK).await(() -> host.isRunning(daemon))
        && !host.isRunning(daemon)) {
      Path app = new NodeHome(daemon.folder()).app().log();
      throw new UnreachableException(
          "The "
              + daemon.role()
              + " of "
              + owner
              + " ended while starting. "
              + daemon.log()
              + " ends:\n"
              + Logs.tail(daemon.log(), 8)
              + (app.equals(daemon.log()) || !Files.exists(app)
                  ? ""
                  : "\n" + app + " ends:\n" + Logs.tail(app, 3)));
    }
    return true;
  }
}
