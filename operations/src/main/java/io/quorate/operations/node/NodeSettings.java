package io.quorate.operations.node;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.node.Retention;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Ports;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node's folder says of where things are.
 *
 * @param peers the RPC of the other nodes, which the monitor asks
 * @param keep how many heights to keep
 */
public record NodeSettings(
    Ports ports,
    List<NodeAddress> peers,
    @Nullable NodeAddress judge,
    long keep,
    RpcCredentials credentials) {
  private static final int VERSION = 1;

  /** A repair goes back by a block, and the engine looks at the two before. */
  private static final int LEAST_KEPT = 10;

  public NodeSettings {
    peers = List.copyOf(peers);
  }

  public static long keep(String text) {
    if (text.equals("all")) {
      return Retention.ALL;
    }
    if (!text.matches("[0-9]{1,15}") || Long.parseLong(text) < LEAST_KEPT) {
      throw new InputException(
          "The heights to keep are 'all', or a number from %d, not %s.",
          LEAST_KEPT, Printable.brief(text));
    }
    return Long.parseLong(text);
  }

  public static long keep(JsonNode json) {
    return keep(json.path("keep").asText("all"));
  }

  public static String keepText(long keep) {
    return keep == Retention.ALL ? "all" : Long.toString(keep);
  }

  /** Returns whom a node logs in to: its peers, its Judge, and the other shards of its genesis. */
  public static List<NodeAddress> contacts(
      List<NodeAddress> peers, @Nullable NodeAddress judge, @Nullable Path genesis) {
    return Stream.of(
            peers.stream(),
            Stream.ofNullable(judge),
            Stream.ofNullable(genesis)
                .filter(Files::exists)
                .flatMap(file -> GenesisFile.shards(file).stream())
                .flatMap(shard -> NodeAddress.parse(shard.nodes()).stream()))
        .flatMap(addresses -> addresses)
        .toList();
  }

  public static NodeSettings read(Path file) {
    return JsonFile.readSecret(
        file,
        "node's settings",
        "Correct it, or put back the copy that is in a backup of this node.",
        json -> {
          List<NodeAddress> peers =
              Json.list(json, "peers", peer -> NodeAddress.parse(peer.asText()));
          NodeAddress judge =
              json.hasNonNull("judge") ? NodeAddress.parse(Json.text(json, "judge")) : null;
          RpcCredentials credentials =
              RpcCredentials.of(
                  json, () -> contacts(peers, judge, file.resolveSibling("genesis.json")));
          return new NodeSettings(
              new Ports((int) Json.number(json, "basePort")),
              peers,
              judge,
              keep(json),
              credentials);
        });
  }

  public void write(Path file) {
    ObjectNode json =
        Json.object()
            .put("version", VERSION)
            .put("basePort", ports.base())
            .put("judge", judge == null ? null : judge.toString())
            .put("keep", keepText(keep));
    peers.stream().map(NodeAddress::toString).forEach(json.putArray("peers")::add);
    credentials.addTo(json);
    Disk.write(file, json);
  }

  public NodeSettings withPeers(List<NodeAddress> others) {
    return new NodeSettings(ports, others, judge, keep, credentials);
  }

  public NodePool connect(List<NodeAddress> nodes, Duration timeout, Host host) {
    return new NodePool(nodes, timeout, credentials, host.environment());
  }
}
