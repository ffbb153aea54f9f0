package io.quorate.operations.founding;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.UnreachableException;
import io.quorate.operations.host.Host;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.node.NodeSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a node that follows an existing chain without voting. Its engine checks each block, so the
 * nodes that it learns from may lie.
 */
public final class ObserverNode {
  private ObserverNode() {}

  public static void create(
      Home home,
      String profile,
      NodeHome node,
      NodeSettings settings,
      Path genesis,
      String p2pHost,
      boolean sync,
      boolean hinted,
      Host host) {
    String chainId = GenesisFile.trust(genesis).chainId();
    if (!sync) {
      NodeHome.checkSnapshotBeside(genesis);
    }
    Map<NodeAddress, String> peers = new LinkedHashMap<>();
    NodeAddress judge;
    try (NodePool nodes =
        settings.connect(settings.peers(), ClientSettings.DEFAULT.timeout(), host)) {
      for (NodeAddress peer : nodes.addresses()) {
        // What a directory names may be gone or false, and is then left out.
        (hinted
                ? nodes.tryOnly(peer, rpc -> peerAddress(rpc, chainId))
                : Optional.of(nodes.<String>askOnly(peer, rpc -> peerAddress(rpc, chainId))))
            .ifPresent(p2p -> peers.put(peer, p2p));
      }
      judge = settings.judge() != null || peers.isEmpty() ? settings.judge() : nodes.judge(genesis);
    }
    if (peers.isEmpty()) {
      throw new UnreachableException(
          "None of the nodes that the directory names answers for this chain.");
    }
    node.create(
        settings.withPeers(List.copyOf(peers.keySet())),
        p2pHost,
        List.copyOf(peers.values()),
        host);
    if (sync) {
      node.begin(GenesisFile.json(genesis));
      node.syncFromPeers(host);
    } else {
      node.join(genesis);
    }
    Profile.fresh(GenesisFile.trust(genesis), host.environment().now())
        .reaching(List.of(node.rpc()), settings.credentials())
        .judgedBy(judge)
        .writeOver(home.profile(profile));
    home.offerProfile(profile);
  }

  /**
   * Returns nodes that a directory says have what a new observer needs: a snapshot, or else every
   * block.
   */
  public static List<NodeAddress> findPeers(DiscoveryClient discovery, Trust chain, boolean sync) {
    List<NodeAddress> found =
        discovery.endpoints(
            chain.chainId(), List.of(sync ? "snapshots=yes" : "earliest<=" + chain.firstHeight()));
    if (found.isEmpty()) {
      throw new UnreachableException(
          sync
              ? "The directory names no node of this chain that has a snapshot."
              : "The directory names no node of this chain that keeps every block. Try --sync.");
    }
    return found;
  }

  /** Returns the engine's form of a node's P2P address. The host is the one that the user named. */
  private static String peerAddress(EngineRpc node, String chainId) {
    JsonNode info = node.call("status", Json.object()).path("node_info");
    if (!info.path("network").asText().equals(chainId)) {
      throw new VerificationException(
          Rule.SAME_CHAIN,
          "It serves the chain %s, not %s.",
          Printable.brief(info.path("network").asText()),
          Printable.brief(chainId));
    }
    Matcher port = Pattern.compile(":([0-9]{1,5})$").matcher(Json.text(info, "listen_addr"));
    if (!port.find()) {
      throw new InputException("It names no P2P port.");
    }
    return Json.hex(info, "id").hex() + "@" + node.address().host() + ":" + port.group(1);
  }
}
