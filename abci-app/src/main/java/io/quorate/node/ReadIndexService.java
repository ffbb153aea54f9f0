package io.quorate.node;

import static java.util.stream.Collectors.toMap;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.quorate.monitor.Claims;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Release;
import io.quorate.protocol.light.ReadIndex;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the validators' read indexes for this node's readers, who check them.
 *
 * <p>The engine passes all queries down one connection, so no query may wait for a peer: two nodes
 * would wait for each other. A reader therefore polls, while threads of our own ask the peers.
 */
public final class ReadIndexService implements AutoCloseable {
  private static final int MOST_READERS = 10_000;
  private static final int MOST_RELAYS = 64;
  private static final int REPLY_BYTES = 1_000;
  private static final Duration READER_LASTS = Duration.ofMinutes(1);
  private static final Duration PEER_TIMEOUT = Duration.ofSeconds(3);

  /** After this long, the peers that were spared at first are asked too. */
  private static final Duration SPARING = Duration.ofMillis(50);

  private static final Duration RELAY_POLL = Duration.ofMillis(5);

  /**
   * A peer that has failed a reader is not awaited again, but is asked again in case it is back.
   */
  private static final class Round {
    final Map<ReadIndexSource, CompletableFuture<QueryWire.SignedReadIndex>> direct =
        new HashMap<>();
    final Set<ReadIndexSource> failed = new HashSet<>();
    final Deadline sparingEnds;
    boolean sparing = true;
    boolean gaveAll;
    final Map<PublicKey, QueryWire.SignedReadIndex> relayed = new ConcurrentHashMap<>();
    final Map<ReadIndexSource, CompletableFuture<?>> relays = new HashMap<>();

    Round(Deadline sparingEnds) {
      this.sparingEnds = sparingEnds;
    }
  }

  /** A source, and how to reach it unless it is this node. */
  private record Peer(ReadIndexSource source, Optional<Supplier<EngineRpc>> rpc) {}

  private final String chainId;
  private final ReadIndexSigner signer;
  private final Peer own;
  private final Cache<Bytes, Round> rounds;
  private final Environment environment;
  private final Scheduler scheduler;
  private final Semaphore relays = new Semaphore(MOST_RELAYS);
  private List<Peer> peers;
  private @Nullable Transport transport;

  public ReadIndexService(
      Claims claims, Release release, String chainId, long votedHeight, Environment environment) {
    this.environment = environment;
    this.scheduler = environment.scheduler();
    this.rounds =
        Caffeine.newBuilder()
            .maximumSize(MOST_READERS)
            .expireAfterWrite(READER_LASTS)
            .ticker(scheduler::nanoTime)
            .executor(Runnable::run)
            .build();
    this.chainId = chainId;
    signer =
        new ReadIndexSigner(
            claims.store(), claims.key(), release, chainId, votedHeight, environment);
    own = new Peer(new ReadIndexSource(signer::sign, Runnable::run, scheduler), Optional.empty());
    peers = List.of(own);
  }

  /** Asks these peers from now on. */
  synchronized void ask(List<NodeAddress> addresses, RpcCredentials credentials) {
    close();
    Transport next = environment.network().connect(addresses, credentials);
    transport = next;
    peers =
        Stream.concat(
                addresses.stream()
                    .map(
                        address -> {
                          Supplier<EngineRpc> rpc =
                              () -> new EngineRpc(next, address, scheduler.deadline(PEER_TIMEOUT));
                          return new Peer(
                              new ReadIndexSource(
                                  nonces -> indexOf(rpc.get(), nonces), scheduler, scheduler),
                              Optional.of(rpc));
                        }),
                Stream.of(own))
            .toList();
  }

  /** Returns at once. Throws {@link NodeFailure} if the node cannot sign just now. */
  synchronized QueryWire.ReadIndexReply answer(QueryWire.ReadIndexQuery query) {
    Bytes nonce = Bytes.of(query.getNonce());
    if (nonce.size() != Hash.SIZE) {
      throw new InputException("A nonce has %d bytes.", Hash.SIZE);
    }
    var reply = QueryWire.ReadIndexReply.newBuilder();
    if (query.getReach() == QueryWire.ReadIndexQuery.Reach.OWN) {
      return reply.addIndexes(signer.sign(Hash.from(nonce))).build();
    }
    Round round = rounds.get(nonce, unused -> new Round(scheduler.deadline(SPARING)));
    List<Peer> asked =
        !round.sparing || round.sparingEnds.hasPassed()
            ? peers
            : round.direct.isEmpty()
                ? quickestQuorum()
                : peers.stream().filter(peer -> round.direct.containsKey(peer.source())).toList();
    List<Peer> answered =
        asked.stream().filter(peer -> collect(peer.source(), nonce, round, reply)).toList();
    // If the reader comes back after all of these have answered, they were not enough.
    round.sparing &= reply.getAwaited() > 0 && round.failed.isEmpty();
    reply.setAwaited(reply.getAwaited() + peers.size() - asked.size());
    // A reader that comes back after it has had all the peers' answers found a lie among them.
    boolean again = round.gaveAll;
    round.gaveAll |= reply.getAwaited() == 0;
    if (query.getReach() == QueryWire.ReadIndexQuery.Reach.PEERS_OF_PEERS
        && reply.getAwaited() == 0
        && (again
            || !signer.isQuorum(
                reply.getIndexesList().stream()
                    .map(index -> PublicKey.of(index.getSigner()))
                    .toList()))) {
      answered.forEach(
          peer ->
              peer.rpc()
                  .ifPresent(
                      rpc ->
                          round.relays.computeIfAbsent(
                              peer.source(), unused -> relay(rpc, nonce, round))));
      reply.setAwaited(
          (int) round.relays.values().stream().filter(relay -> !relay.isDone()).count());
    }
    return reply.addAllIndexes(round.relayed.values()).build();
  }

  /**
   * Returns as few as made a quorum of late, or else all. This node comes last, as it signs in this
   * thread.
   */
  private List<Peer> quickestQuorum() {
    Map<Peer, Long> took =
        peers.stream().collect(toMap(peer -> peer, peer -> peer.source().lastNanos()));
    List<Peer> chosen = new ArrayList<>(List.of(own));
    for (Peer peer :
        peers.stream()
            .filter(other -> !other.equals(own))
            .sorted(Comparator.comparing(took::get))
            .toList()) {
      if (!signer.isQuorum(
          chosen.stream().flatMap(one -> one.source().signer().stream()).toList())) {
        chosen.add(0, peer);
      }
    }
    return chosen;
  }

  /** Adds to the reply how things stand with one source, and returns whether it has answered. */
  private boolean collect(
      ReadIndexSource source, Bytes nonce, Round round, QueryWire.ReadIndexReply.Builder reply) {
    CompletableFuture<QueryWire.SignedReadIndex> answer =
        round.direct.computeIfAbsent(source, unused -> source.ask(nonce));
    boolean done = answer.isDone();
    if (done && !answer.isCompletedExceptionally()) {
      reply.addIndexes(scheduler.join(answer));
      return true;
    }
    if (done) {
      round.direct.remove(source);
      round.failed.add(source);
    }
    if (!round.failed.contains(source)) {
      reply.setAwaited(reply.getAwaited() + 1);
    } else if (source.isOutdated()) {
      reply.setOutdated(reply.getOutdated() + 1);
    }
    return false;
  }

  /**
   * Has a peer gather for one reader, as when this node is an observer that knows few validators.
   */
  private CompletableFuture<?> relay(Supplier<EngineRpc> rpc, Bytes nonce, Round round) {
    return !relays.tryAcquire()
        ? CompletableFuture.completedFuture(false)
        : CompletableFuture.runAsync(
                () -> {
                  EngineRpc peer = rpc.get();
                  QueryWire.ReadIndexReply theirs;
                  do {
                    theirs = peer.readIndex(nonce, QueryWire.ReadIndexQuery.Reach.PEERS);
                    // These are checked here, so that a liar's forgery cannot take an honest
                    // signer's place.
                    theirs.getIndexesList().stream()
                        .limit(Limits.VALIDATORS)
                        .filter(
                            signed ->
                                signed.getSerializedSize() <= REPLY_BYTES
                                    && !round.relayed.containsValue(signed))
                        .forEach(
                            signed ->
                                ReadIndex.verify(signed, chainId, nonce)
                                    .filter(index -> signer.isValidator(index.signer()))
                                    .ifPresent(
                                        index ->
                                            round.relayed.putIfAbsent(index.signer(), signed)));
                  } while (theirs.getAwaited() > 0 && peer.deadline().pause(RELAY_POLL));
                },
                scheduler)
            .whenComplete((done, failure) -> relays.release());
  }

  private static QueryWire.SignedReadIndex indexOf(EngineRpc peer, Hash nonces) {
    QueryWire.ReadIndexReply reply =
        peer.readIndex(nonces.bytes(), QueryWire.ReadIndexQuery.Reach.OWN);
    if (reply.getIndexesCount() != 1
        || reply.getSerializedSize() > REPLY_BYTES
        || reply.getIndexes(0).getSigner().size() != PublicKey.SIZE) {
      throw new NodeFailure("Its reply is not one read index.", false);
    }
    return reply.getIndexes(0);
  }

  @Override
  public synchronized void close() {
    Optional.ofNullable(transport).ifPresent(Transport::close);
  }
}
