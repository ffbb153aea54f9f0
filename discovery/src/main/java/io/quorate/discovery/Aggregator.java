package io.quorate.discovery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.SearchTerm;
import io.quorate.proxy.discovery.SignedJson;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.runtime.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of a group's super-peers. It holds its own nodes' cards and counts of the others', and never
 * an answer.
 */
final class Aggregator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Aggregator.class);

  /**
   * An unchanged row is sent this often, and one that has not come for three times as long is
   * dropped.
   */
  private static final Duration HEARTBEAT = Duration.ofSeconds(5);

  private static final int CARDS_AT_ONCE = 50;

  private record Sent(RoutingIndex.Row row, Deadline again) {}

  final RateLimiter rates = new RateLimiter();
  private final Path file;
  private final SigningKey key;
  private final RpcCredentials credentials;
  private final AnnouncementStore store = new AnnouncementStore(Instant::now);
  private final RoutingIndex index = new RoutingIndex();

  private final Executor threads = Environment.SYSTEM.scheduler();
  private final Map<String, Consumer<JsonNode>> begunHere = new ConcurrentHashMap<>();
  private final Map<String, Deadline> heard = new ConcurrentHashMap<>();
  private final Map<PublicKey, Sent> sent = new ConcurrentHashMap<>();
  private final Set<PublicKey> sending = ConcurrentHashMap.newKeySet();
  private volatile AggregatorPeers peers;
  private String complaint = "";

  Aggregator(Path file, SigningKey key, RpcCredentials credentials) {
    this.file = file;
    this.key = key;
    this.credentials = credentials;
    this.peers = new AggregatorPeers(Topology.read(file), key, credentials);
  }

  void publish(JsonNode signed) {
    Announcement announcement = Announcement.open(signed, peers.own.nodes()::contains);
    store.take(announcement, () -> rates.count(announcement.node()));
  }

  private SignedJson open(
      AggregatorPeers now, String route, JsonNode message, boolean fromNeighbour) {
    SignedJson signed = now.open(route, message, fromNeighbour);
    rates.count(List.of(route, signed.signer()));
    return signed;
  }

  /** Checks a client's query, and returns what runs it and gives its last line. */
  Function<Consumer<JsonNode>, JsonNode> find(JsonNode query) {
    String id = UUID.randomUUID().toString();
    ObjectNode own =
        Json.object()
            .put("id", id)
            .put("origin", key.publicKey().toString())
            .<ObjectNode>set(
                "terms",
                query.path("terms").isMissingNode()
                    ? Json.object().arrayNode()
                    : query.path("terms"))
            .set("millis", query.path("millis"));
    Function<Consumer<JsonNode>, Search.Progress> search =
        search(
            own,
            Search.Progress.wanting(
                (int) AggregatorMessages.within(query, "limit", DiscoveryClient.MOST_RESULTS)));
    return out -> {
      begunHere.put(id, out);
      try {
        return Json.object().put("end", search.apply(out).ending().label());
      } finally {
        begunHere.remove(id);
      }
    };
  }

  /** As {@link #find}, for a neighbour's. */
  Function<Consumer<JsonNode>, JsonNode> query(JsonNode message) {
    JsonNode query = open(peers, "query", message, true).body();
    return search(query, AggregatorMessages.progress(query.path("trail")))
        .andThen(progress -> Json.object().set("end", AggregatorMessages.of(progress)));
  }

  void results(JsonNode message) {
    JsonNode body = open(peers, "results", message, false).body();
    Consumer<JsonNode> out = begunHere.get(Json.text(body, "id"));
    if (out == null) {
      throw new InputException("No such search is under way here.");
    }
    body.path("cards")
        .valueStream()
        .limit(CARDS_AT_ONCE)
        .forEach(announcement -> out.accept(line(announcement)));
  }

  void index(JsonNode message) {
    AggregatorPeers now = peers;
    SignedJson signed = open(now, "index", message, true);
    String neighbour = now.network.groupOf(signed.signer()).name();
    index.put(neighbour, AggregatorMessages.row(signed.body().path("counts")));
    heard.put(neighbour, Environment.SYSTEM.deadline(HEARTBEAT.multipliedBy(3)));
  }

  ObjectNode status() {
    ObjectNode json =
        Json.object().put("group", peers.own.name()).put("nodes", store.live().count());
    peers.neighbours.keySet().stream()
        .sorted()
        .forEach(name -> json.withObjectProperty("neighbours").put(name, heard.containsKey(name)));
    return json;
  }

  /** Follows the network file, and tells the neighbours what has changed. */
  void tick() {
    try {
      Topology network = Topology.read(file);
      if (!network.equals(peers.network)) {
        AggregatorPeers old = peers;
        peers = new AggregatorPeers(network, key, credentials);
        old.close();
        store.keepOnly(peers.own.nodes());
        LOG.info(
            "The network file has changed. The group has {} node(s) and {} neighbour(s).",
            peers.own.nodes().size(),
            peers.neighbours.size());
      }
      complaint = "";
    } catch (InputException e) {
      if (!complaint.equals(e.getMessage())) {
        LOG.warn("Going on with the network as it was. {}", e.getMessage());
      }
      complaint = String.valueOf(e.getMessage());
    }
    AggregatorPeers now = peers;
    heard
        .entrySet()
        .removeIf(
            neighbour ->
                neighbour.getValue().hasPassed()
                    || !now.neighbours.containsKey(neighbour.getKey()));
    index.keepOnly(heard.keySet());
    Map<String, Long> counts = store.counts();
    now.neighbours.forEach(
        (name, group) -> {
          RoutingIndex.Row row = index.rowFor(name, counts);
          group.aggregators().forEach(peer -> tell(now, peer, row));
        });
  }

  private void tell(AggregatorPeers now, Topology.Peer peer, RoutingIndex.Row row) {
    Sent last = sent.get(peer.key());
    if ((last == null || !last.row().equals(row) || last.again().hasPassed())
        && sending.add(peer.key())) {
      threads.execute(
          () -> {
            try {
              now.call(
                  peer,
                  "index",
                  Json.object().set("counts", AggregatorMessages.of(row)),
                  Environment.SYSTEM.deadline(HEARTBEAT),
                  line -> {});
              sent.put(peer.key(), new Sent(row, Environment.SYSTEM.deadline(HEARTBEAT)));
            } catch (NodeFailure | InputException e) {
              if (sent.remove(peer.key()) != null) {
                LOG.warn(
                    "The neighbour at {} does not take the index. {}",
                    peer.address(),
                    e.getMessage());
              }
            } finally {
              sending.remove(peer.key());
            }
          });
    }
  }

  private Function<Consumer<JsonNode>, Search.Progress> search(
      JsonNode query, Search.Progress progress) {
    List<SearchTerm> terms = AggregatorMessages.terms(query);
    Deadline deadline = AggregatorMessages.deadline(query);
    AggregatorPeers now = peers;
    Limits.check("The query's id", Json.text(query, "id").length(), "characters", 64);
    ObjectNode onward =
        Json.object()
            .put("id", Json.text(query, "id"))
            .put("origin", Json.text(query, "origin"))
            .set("terms", query.path("terms"));
    // A query names its origin by key, and never by address.
    Optional<Topology.Peer> origin =
        now.network
            .peer(PublicKey.parse(Json.text(query, "origin")))
            .filter(peer -> !peer.key().equals(key.publicKey()));
    return out ->
        new Search(now.own.name(), store, index, now.neighbours.keySet(), new Random())
            .run(terms, progress, new Way(now, onward, origin, deadline, out));
  }

  private static JsonNode line(JsonNode announcement) {
    return Json.object().set("card", announcement);
  }

  /**
   * One query's way on from here. Results that cannot go straight to the origin go back along its
   * path.
   */
  private final class Way implements Search.Links {
    private final AggregatorPeers via;
    private final ObjectNode query;
    private final Optional<Topology.Peer> origin;
    private final Deadline deadline;
    private final Consumer<JsonNode> back;

    Way(
        AggregatorPeers via,
        ObjectNode query,
        Optional<Topology.Peer> origin,
        Deadline deadline,
        Consumer<JsonNode> back) {
      this.via = via;
      this.query = query;
      this.origin = origin;
      this.deadline = deadline;
      this.back = back;
    }

    @Override
    public Optional<Search.Progress> forward(String neighbour, Search.Progress progress) {
      for (Topology.Peer peer : via.inTurn(neighbour)) {
        try {
          ObjectNode body =
              query
                  .deepCopy()
                  .put("millis", deadline.remaining().toMillis())
                  .set("trail", AggregatorMessages.of(progress));
          return Optional.of(
              AggregatorMessages.progress(
                  via.call(peer, "query", body, deadline, back).path("end")));
        } catch (NodeFailure | InputException e) {
          LOG.debug("{} did not carry a query on. {}", peer.address(), e.getMessage());
        }
      }
      return Optional.empty();
    }

    @Override
    public CompletableFuture<?> deliver(List<Announcement> announcements) {
      return CompletableFuture.runAsync(
          () -> {
            int done = 0;
            try {
              for (; origin.isPresent() && done < announcements.size(); done += CARDS_AT_ONCE) {
                ObjectNode body = Json.object().set("id", query.path("id"));
                body.putArray("cards")
                    .addAll(
                        announcements.stream()
                            .skip(done)
                            .limit(CARDS_AT_ONCE)
                            .map(Announcement::signed)
                            .toList());
                via.call(origin.get(), "results", body, deadline, line -> {});
              }
            } catch (NodeFailure | InputException e) {
              LOG.debug("The origin did not take results. {}", e.getMessage());
            }
            announcements.stream()
                .skip(done)
                .forEach(announcement -> back.accept(line(announcement.signed())));
          },
          threads);
    }

    @Override
    public boolean hasExpired() {
      return deadline.hasPassed();
    }
  }

  @Override
  public void close() {

    peers.close();
  }
}
