package io.quorate.proxy.chain;

import static java.util.Objects.requireNonNull;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Threads;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The addresses of one chain's nodes: those that were given, and before them those that a directory
 * last named.
 */
public final class NodeList implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeList.class);
  private static final Duration BETWEEN_SEARCHES = Duration.ofMillis(500);

  /** Names the chain in a message, if it is one of several. */
  public final String of;

  private final List<NodeAddress> given;
  private final RpcCredentials credentials;
  private final Transport transport;
  private final @Nullable Function<List<String>, List<NodeAddress>> directory;
  private volatile List<NodeAddress> all;
  private volatile @Nullable Transport strangers;
  private Deadline nextSearch = Deadline.in(Duration.ZERO);
  private List<String> lastAsked = List.of();
  private CompletableFuture<?> searching = CompletableFuture.completedFuture(true);
  private volatile String trouble = "";

  /** Takes what finds the chain's nodes that meet some further conditions. */
  public NodeList(
      List<NodeAddress> given,
      RpcCredentials credentials,
      String of,
      @Nullable Function<List<String>, List<NodeAddress>> directory) {
    if (given.isEmpty() && directory == null) {
      throw new InputException("No node is known. Name one with --node HOST:PORT.");
    }
    this.given = given.stream().distinct().toList();
    this.all = this.given;
    this.credentials = credentials;
    this.of = of;
    this.directory = directory;
    this.transport = new Transport(given, credentials);
  }

  public boolean canSearch() {
    return directory != null;
  }

  /** Returns one or more. */
  public List<NodeAddress> all(Deadline deadline) {
    if (all.isEmpty()) {
      search(List.of());
      await(deadline);
    }
    if (all.isEmpty()) {
      throw new UnreachableException(
          trouble.isEmpty()
              ? "The directory has named no node" + (of.isEmpty() ? " of this chain" : of) + "."
              : trouble);
    }
    return all;
  }

  /**
   * A transport sets TLS up only if its addresses need it, so those that were found have their own.
   */
  public Transport transport(NodeAddress node) {
    return strangers == null || given.contains(node) ? transport : requireNonNull(strangers);
  }

  /** Begins to ask the directory, unless that is under way or it was just asked the same. */
  public synchronized void search(List<String> conditions) {
    if (directory != null
        && searching.isDone()
        && (nextSearch.hasPassed() || !conditions.equals(lastAsked))) {
      lastAsked = conditions;
      searching =
          CompletableFuture.runAsync(
              () -> take(conditions), task -> Threads.daemon("quorate-finder", task).start());
    }
  }

  /** Waits for a search that is under way. */
  public void await(Deadline deadline) {
    CompletableFuture<?> last;
    synchronized (this) {
      last = searching;
    }
    var unused =
        last.handle((done, failure) -> true)
            .completeOnTimeout(false, deadline.remaining().toNanos(), TimeUnit.NANOSECONDS)
            .join();
  }

  /** If the directory fails or names nobody, the addresses stay. */
  private void take(List<String> conditions) {
    try {
      List<NodeAddress> found = requireNonNull(directory).apply(conditions);
      trouble = "";
      if (!found.isEmpty()) {
        Optional.ofNullable(strangers).ifPresent(Transport::close);
        strangers = new Transport(found, credentials);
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
      nextSearch = Deadline.in(BETWEEN_SEARCHES);
    }
  }

  @Override
  public void close() {
    transport.close();
    Optional.ofNullable(strangers).ifPresent(Transport::close);
  }
}
