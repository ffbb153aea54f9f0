package io.quorate.proxy.discovery;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Searches through the aggregators of one group, which take turns. */
public final class DiscoveryClient implements AutoCloseable {
  public static final int MOST_RESULTS = 1_000;
  public static final Duration LONGEST_SEARCH = Duration.ofSeconds(60);

  /** An aggregator that is at work says so more often than this, to clients and to neighbours. */
  public static final Duration SILENCE = Duration.ofSeconds(2);

  /** Of so many found, a few are chosen at random, so that liars cannot fill the list for good. */
  private static final int CANDIDATES = 64;

  private static final int ENDPOINTS = 16;
  private static final Duration FINDING = Duration.ofSeconds(5);

  private final List<NodeAddress> aggregators;
  private final Transport transport;
  private final Environment environment;
  private final AtomicInteger turn;

  public DiscoveryClient(
      List<NodeAddress> aggregators, RpcCredentials credentials, Environment environment) {
    if (aggregators.isEmpty()) {
      throw new InputException(
          "No directory is known. Name one with --directory ADDR, or start a local one with"
              + " 'quorate cluster up --directory'.");
    }
    this.aggregators = List.copyOf(aggregators);
    this.transport = environment.network().connect(aggregators, credentials);
    this.environment = environment;
    this.turn = new AtomicInteger(environment.random().nextInt());
  }

  /** Hands over each node once, as it is found. Its signature and its match are checked here. */
  @CanIgnoreReturnValue
  public SearchEnd find(
      List<SearchTerm> terms, int limit, Duration time, Consumer<Announcement> each) {
    if (limit < 1 || limit > MOST_RESULTS) {
      throw new InputException("The limit is from 1 to %,d, not %d.", MOST_RESULTS, limit);
    }
    ObjectNode query =
        Json.object()
            .put("limit", limit)
            .put("millis", Math.min(time.toMillis(), LONGEST_SEARCH.toMillis()));
    terms.stream().map(SearchTerm::toString).forEach(query.putArray("terms")::add);
    Set<PublicKey> seen = new HashSet<>();
    List<NodeProblem> problems = new ArrayList<>();
    AtomicBoolean spoiled = new AtomicBoolean();
    int first = turn.getAndIncrement();
    for (int i = 0; i < aggregators.size(); i++) {
      NodeAddress aggregator = aggregators.get(Math.floorMod(first + i, aggregators.size()));
      try {
        SearchEnd ending =
            SearchEnd.of(
                Json.text(
                    transport.lines(
                        aggregator,
                        "v1/find",
                        query,
                        SILENCE,
                        environment.deadline(time.plus(SILENCE)),
                        line -> {
                          try {
                            Announcement announcement =
                                Announcement.open(line.path("card"), anyone -> true);
                            if (SearchTerm.allHold(terms, announcement)
                                && seen.size() < limit
                                && seen.add(announcement.node())) {
                              each.accept(announcement);
                            }
                          } catch (InputException unreadable) {
                            spoiled.set(true);
                          }
                        }),
                    "end"));
        return ending == SearchEnd.COMPLETE && spoiled.get() ? SearchEnd.PARTIAL : ending;
      } catch (NodeFailure | InputException e) {
        problems.add(NodeProblem.of(aggregator, e));
      }
    }
    if (!seen.isEmpty()) {
      return SearchEnd.PARTIAL;
    }
    throw new UnreachableException("The directory did not answer. " + NodeProblem.list(problems));
  }

  /**
   * Returns where some nodes of a chain say that they are. They meet the further conditions too.
   */
  public List<NodeAddress> endpoints(String chainId, List<String> more) {
    List<NodeAddress> found = new ArrayList<>();
    find(
        SearchTerm.parse(
            Stream.concat(Stream.of("chain=" + chainId, "endpoint"), more.stream()).toList()),
        CANDIDATES,
        FINDING,
        announcement -> {
          try {
            announcement.value("endpoint").map(NodeAddress::parse).ifPresent(found::add);
          } catch (InputException noAddress) {
            // Another node will do.
          }
        });
    Collections.shuffle(found, new Random(environment.random().nextLong()));
    return found.stream().distinct().limit(ENDPOINTS).toList();
  }

  @Override
  public void close() {
    transport.close();
  }
}
