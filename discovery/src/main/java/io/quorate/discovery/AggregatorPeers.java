package io.quorate.discovery;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Format;
import io.quorate.protocol.InputException;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.SignedJson;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * One aggregator's place in its network, and its signed calls to the others. It calls no address
 * but those of the network file.
 */
final class AggregatorPeers implements AutoCloseable {

  private static final Format FORMAT = new Format("QDM", 1, "message");

  final Topology network;
  final Topology.Group own;
  final Map<String, Topology.Group> neighbours;
  private final SigningKey key;
  private final Transport transport;
  private final Map<String, AtomicInteger> turns = new ConcurrentHashMap<>();

  AggregatorPeers(Topology network, SigningKey key, RpcCredentials credentials) {
    this.network = network;
    this.key = key;
    own = network.groupOf(key.publicKey());
    neighbours = network.neighboursOf(own);
    transport =
        Environment.SYSTEM
            .network()
            .connect(
                network.groups().stream()
                    .flatMap(group -> group.aggregators().stream())
                    .map(Topology.Peer::address)
                    .toList(),
                credentials);
  }

  /** Returns the reply's last line, and hands over those before it. */
  @CanIgnoreReturnValue
  JsonNode call(
      Topology.Peer peer,
      String route,
      ObjectNode body,
      Deadline deadline,
      Consumer<JsonNode> each) {
    ObjectNode addressed =
        body.deepCopy()
            .put("route", route)
            .put("to", peer.key().toString())
            .put("at", Instant.now().toString());
    return transport.lines(
        peer.address(),
        "v1/" + route,
        SignedJson.sign(FORMAT, addressed, key),
        DiscoveryClient.SILENCE,
        deadline,
        each);
  }

  /**
   * Checks that a message is recent, was meant for this route of this aggregator, and is from a
   * known peer or, if need be, a neighbour.
   */
  SignedJson open(String route, JsonNode message, boolean fromNeighbour) {
    SignedJson signed =
        SignedJson.open(
            FORMAT,
            message,
            signer ->
                network.peer(signer).isPresent()
                    && (!fromNeighbour || neighbours.containsKey(network.groupOf(signer).name())));
    if (!Json.text(signed.body(), "route").equals(route)
        || !Json.text(signed.body(), "to").equals(key.publicKey().toString())
        || Duration.between(Json.time(signed.body(), "at"), Instant.now())
                .abs()
                .compareTo(AnnouncementStore.DRIFT)
            > 0) {
      throw new InputException(
          "The message is for another aggregator or route, or its time is over %d s from this one's"
              + " clock.",
          AnnouncementStore.DRIFT.toSeconds());
    }
    return signed;
  }

  /** Returns a neighbour's aggregators, beginning with another each time. */
  List<Topology.Peer> inTurn(String neighbour) {
    List<Topology.Peer> order =
        new ArrayList<>(requireNonNull(neighbours.get(neighbour)).aggregators());
    Collections.rotate(
        order, turns.computeIfAbsent(neighbour, unused -> new AtomicInteger()).getAndIncrement());
    return order;
  }

  @Override
  public void close() {
    transport.close();
  }
}
