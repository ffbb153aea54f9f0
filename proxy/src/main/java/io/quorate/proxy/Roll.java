package io.quorate.proxy;

import static java.util.Objects.requireNonNull;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.Pass;
import io.quorate.proxy.rpc.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The addresses of one chain's nodes: those that were given, and before them those that a directory
 * last named.
 */
final class Roll implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Roll.class);
  private static final Duration BETWEEN_SEARCHES = Duration.ofMillis(500);

  private final List<NodeAddress> given;
  private final Pass pass;
  private final Transport transport;
  private final @Nullable Function<List<String>, List<NodeAddress>> directory;
  private volatile List<NodeAddress> all;
  private volatile @Nullable Transport strangers;
  private Deadline nextSearch = Deadline.in(Duration.ZERO);
  private List<String> lastAsked = List.of();

  /** Takes what finds the chain's nodes that meet some further conditions. */
  Roll(
      List<NodeAddress> given,
      Pass pass,
      @Nullable Function<List<String>, List<NodeAddress>> directory) {
    if (given.isEmpty() && directory == null) {
      throw new InputException("No node is known. Name one with --node HOST:PORT.");
    }
    this.given = given.stream().distinct().toList();
    this.all = this.given;
    this.pass = pass;
    this.directory = directory;
    this.transport = new Transport(given, pass);
  }

  boolean canSearch() {
    return directory != null;
  }

  /** Returns one or more. */
  List<NodeAddress> all() {
    if (all.isEmpty()) {
      search(List.of());
    }
    if (all.isEmpty()) {
      throw new UnreachableException("The directory names no node of this chain.");
    }
    return all;
  }

  /**
   * Anyone can get an address into a directory, so one from there is never shown the credential.
   */
  Transport transport(NodeAddress node) {
    return strangers == null || given.contains(node) ? transport : requireNonNull(strangers);
  }

  /** Asks the directory, unless it was just asked the same. If that fails, the addresses stay. */
  synchronized void search(List<String> conditions) {
    if (directory == null || (!nextSearch.hasPassed() && conditions.equals(lastAsked))) {
      return;
    }
    try {
      List<NodeAddress> found = directory.apply(conditions);
      if (!found.isEmpty()) {
        Optional.ofNullable(strangers).ifPresent(Transport::close);
        strangers = new Transport(found, new Pass(pass.ca(), ""));
        all = Stream.concat(found.stream(), given.stream()).distinct().toList();
      }
    } catch (UnreachableException e) {
      if (all.isEmpty()) {
        throw e;
      }
      LOG.warn("{}", e.getMessage());
    }
    lastAsked = conditions;
    nextSearch = Deadline.in(BETWEEN_SEARCHES);
  }

  @Override
  public void close() {
    transport.close();
    Optional.ofNullable(strangers).ifPresent(Transport::close);
  }
}
