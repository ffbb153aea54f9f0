package io.quorate.cli.local;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node's folder says of where things are.
 *
 * @param peers the RPC of the other nodes, which the monitor asks
 */
public record NodeSettings(Ports ports, List<NodeAddress> peers, @Nullable NodeAddress judge) {
  private static final int VERSION = 1;

  public NodeSettings {
    peers = List.copyOf(peers);
  }

  static NodeSettings read(Path file) {
    return Json.read(
        file,
        "node's settings",
        json -> {
          Json.checkVersion(json, VERSION);
          return new NodeSettings(
              new Ports((int) Json.number(json, "basePort")),
              Json.list(json, "peers", peer -> NodeAddress.parse(peer.asText())),
              json.hasNonNull("judge") ? NodeAddress.parse(Json.text(json, "judge")) : null);
        });
  }

  void write(Path file) {
    ObjectNode json =
        Json.object()
            .put("version", VERSION)
            .put("basePort", ports.base())
            .put("judge", judge == null ? null : judge.toString());
    peers.stream().map(NodeAddress::toString).forEach(json.putArray("peers")::add);
    Disk.write(file, json);
  }
}
