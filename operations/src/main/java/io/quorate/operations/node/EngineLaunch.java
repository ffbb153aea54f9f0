package io.quorate.operations.node;

import io.quorate.node.peers.PeerLinks;
import io.quorate.operations.host.EngineBinary;
import io.quorate.operations.host.Host;
import io.quorate.proxy.runtime.Scheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Starts a node's engine so that it works with that node's application. */
public record EngineLaunch(NodeHome node, Host host) {
  private static final Duration NOTICE_AFTER = Duration.ofSeconds(3);

  /**
   * Returns what the application needs to carry the engine's links, if those may cross a network.
   */
  public Optional<PeerLinks.Settings> links() {
    EngineConfig config = node.config();
    // An engine that is reached over TCP may run on another machine.
    return !config.hasRemotePeers() || config.abciSocket().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new PeerLinks.Settings(
                new InetSocketAddress(config.listening().host(), config.listening().port()),
                node.ports().linkedEngine(),
                config.peers().stream().filter(peer -> !peer.id().equals(node.peerId())).toList(),
                config.mostOtherPeers()));
  }

  /**
   * Returns the command that runs the engine, once the application listens. The engine would wait
   * for that too, but with its stores locked, and the application may first have to take it back a
   * block.
   */
  public ProcessBuilder command(List<String> arguments) {
    AbciSocket socket = node.abciSocket(host);
    socket.prepareEngine();
    if (node.config().abciSocket().isPresent()
        && !host.environment().deadline(NOTICE_AFTER).await(() -> host.accepts(socket.address()))) {
      host.progress("Waiting for the node's application. 'quorate node' starts it.");
      host.environment().deadline(Scheduler.FOR_EVER).await(() -> host.accepts(socket.address()));
    }
    ProcessBuilder command = EngineBinary.command(host.engine(), arguments);
    links().ifPresent(links -> leaveLinksToApplication(command, links));
    return command;
  }

  private void leaveLinksToApplication(ProcessBuilder command, PeerLinks.Settings links) {
    EngineConfig config = node.config();
    config.prepareForRemotePeers();
    List<String> words = new ArrayList<>(command.command());
    words.addAll(
        List.of(
            "--p2p.laddr=tcp://" + EngineConfig.LOOPBACK + ":" + links.enginePort(),
            "--p2p.persistent_peers=",
            "--p2p.unconditional_peer_ids=" + String.join(",", config.unconditionalPeers())));
    // Only the port is of use to others. With a name here, every handshake would depend on looking
    // it up.
    command
        .command(words)
        .environment()
        .putAll(
            Map.of(
                "CMT_FILTER_PEERS",
                "true",
                "CMT_P2P_ALLOW_DUPLICATE_IP",
                "true",
                "CMT_P2P_EXTERNAL_ADDRESS",
                "0.0.0.0:" + config.externalPort()));
  }
}
