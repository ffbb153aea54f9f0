package io.quorate.proxy.chain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The addresses of one chain's nodes: those that were given, and before them those that a search
 * last found.
 */
final class NodeList implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeList.class);
  private static final Duration BETWEEN_SEARCHES = Duration.ofMillis(500);

  /** Finds the chain's nodes that meet some further conditions. */
  interface Search {
    List<NodeAddress> find(List<String> conditions);
  }

  private final Environment environment;
  private final String owner;
  private final List<NodeAddress> given;
  private final RpcCredentials credentials;
  private final Transport transport;
  private final @Nullable Search search;
  private volatile List<NodeAddress> all;
  private volatile @Nullable Transport toFound;
  private volatile CompletableFuture<?> searching = CompletableFuture.completedFuture(true);
  private volatile String trouble = "";
  private Deadline nextSearch;
  private List<String> lastAsked = List.of();

  NodeList(
      List<NodeAddress> given,
      RpcCredentials credentials,
      String owner,
      @Nullable Search search,
      Environment environment) {
    if (given.isEmpty() && search == null) {
      throw new InputException("No node is known. Name one with --node HOST:PORT.");
    }
    this.environment = environment;
    this.given = given.stream().distinct().toList();
    this.all = this.given;
    this.credentials = credentials;
    this.owner = owner;
    this.search = search;
    this.transport = environment.network().connect(given, credentials);
    this.nextSearch = environment.deadline(Duration.ZERO);
  }

  /** Names the chain in a message if it is one of several, as " of shard 2". */
  String owner() {
    return owner;
  }

  boolean canSearch() {
    return search != null;
  }

  /** Returns one or more. */
  List<NodeAddress> all(Deadline deadline) {
    if (all.isEmpty()) {
      search(List.of());
      await(deadline);
    }
    if (all.isEmpty()) {
      throw new UnreachableException(
          trouble.isEmpty()
              ? "The directory has named no node"
                  + (owner.isEmpty() ? " of this chain" : owner)
                  + "."
              : trouble);
    }
    return all;
  }

  /**
   * A transport sets TLS up only if its addresses need it, so those that were found have their own.
   */
  Transport transport(NodeAddress node) {
    return given.contains(node) ? transport : requireNonNullElse(toFound, transport);
  }

  /** Begins a search, unless one is under way or the same was just made. */
  synchronized void search(List<String> conditions) {
    if (search != null
        && searching.isDone()
        && (nextSearch.hasPassed() || !conditions.equals(lastAsked))) {
      lastAsked = conditions;
      searching = CompletableFuture.runAsync(() -> take(conditions), environment.scheduler());
    }
  }

  /** Waits for a search that is under way. */
  void await(Deadline deadline) {
    deadline.await(searching);
  }

  /** If the search fails or finds nobody, the addresses stay. */
  private void take(List<String> conditions) {
    try {
      List<NodeAddress> found = requireNonNull(search).find(conditions);
      trouble = "";
      if (!found.isEmpty()) {
        Optional.ofNullable(toFound).ifPresent(Transport::close);
        toFound = environment.network().connect(found, credentials);
        List<NodeAddress> before = all;
        all =
            Stream.concat(
                    found.stream().sorted(Comparator.comparing(before::contains)), given.stream())
                .distinct()
                .toList();
      }
    } catch (UnreachableException e) {
      if (trouble.isEmpty() && !all.isEmpty()) {
        LOG.warn("{}", e.getMessage());
      }
      trouble = String.valueOf(e.getMessage());
    }
    synchronized (this) {
      nextSearch = environment.deadline(BETWEEN_SEARCHES);
    }
  }

  @Override
  public void close() {
    transport.close();
    Optional.ofNullable(toFound).ifPresent(Transport::close);
  }
}
