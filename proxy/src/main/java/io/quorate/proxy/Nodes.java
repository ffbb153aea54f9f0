package io.quorate.proxy;

import io.quorate.client.QuorateException;
import io.quorate.protocol.InputException;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.Pass;
import io.quorate.proxy.rpc.Transport;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The nodes that a client may ask. It stays with one until that fails it. */
public final class Nodes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Nodes.class);
  private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

  private final List<NodeAddress> addresses;
  private final Duration timeout;
  private final Transport transport;
  private final AtomicInteger current = new AtomicInteger();
  private final Map<NodeAddress, Deadline> suspended = new ConcurrentHashMap<>();

  public Nodes(List<NodeAddress> addresses, Duration timeout) {
    this(addresses, timeout, Pass.NONE);
  }

  public Nodes(List<NodeAddress> addresses, Duration timeout, Pass pass) {
    if (addresses.isEmpty()) {
      throw new InputException("No node is known. Name one with --node HOST:PORT.");
    }
    this.addresses = addresses.stream().distinct().toList();
    this.timeout = timeout;
    this.transport = new Transport(addresses, pass);
  }

  public List<NodeAddress> addresses() {
    return addresses;
  }

  public Deadline newDeadline() {
    return Deadline.in(timeout);
  }

  public <T> T ask(Function<EngineRpc, T> question) {
    return ask(newDeadline(), question);
  }

  /**
   * Returns the first answer that the question accepts. Nodes that are merely behind are asked
   * again.
   */
  public <T> T ask(Deadline deadline, Function<EngineRpc, T> question) {
    return ask(deadline, addresses, question);
  }

  /** As {@link #ask}, but of one node. */
  public <T> T askOnly(NodeAddress node, Function<EngineRpc, T> question) {
    return ask(newDeadline(), List.of(node), question);
  }

  /** Returns nothing if the node does not give an answer that the question accepts. */
  public <T> Optional<T> tryOnly(NodeAddress node, Function<EngineRpc, T> question) {
    try {
      return Optional.of(askOnly(node, question));
    } catch (QuorateException e) {
      return Optional.empty();
    }
  }

  private <T> T ask(Deadline deadline, List<NodeAddress> chosen, Function<EngineRpc, T> question) {
    Map<NodeAddress, Problem> problems = new LinkedHashMap<>();
    do {
      int first = addresses.indexOf(current());
      for (int i = 0; i < addresses.size(); i++) {
        NodeAddress node = addresses.get((first + i) % addresses.size());
        Problem earlier = problems.get(node);
        if (!chosen.contains(node) || (earlier != null && !earlier.passing())) {
          continue;
        }
        try {
          T answer = question.apply(rpc(node, deadline));
          current.set(addresses.indexOf(node));
          problems.values().stream().filter(problem -> !problem.passing()).forEach(Nodes::report);
          return answer;
        } catch (RuntimeException e) {
          Problem problem = Problem.of(node, e);
          // A call that the deadline cut short says less than the node's earlier answer.
          if (earlier == null || !deadline.hasPassed()) {
            problems.put(node, problem);
          }
        }
      }
    } while (problems.values().stream().anyMatch(Problem::passing) && deadline.pause(RETRY_PAUSE));
    throw Problem.explain(problems.values());
  }

  /** Gives a node its share of the timeout, so that a silent one leaves time for the others. */
  public EngineRpc rpc(NodeAddress node, Deadline deadline) {
    Duration share = timeout.dividedBy(Math.min(4, addresses.size()));
    return new EngineRpc(
        transport,
        node,
        deadline.orSooner(share.compareTo(LEAST_PATIENCE) > 0 ? share : LEAST_PATIENCE));
  }

  /** Returns the node to write through. One that is suspended gets nothing, unless all are. */
  public NodeAddress current() {
    int first = current.get();
    for (int i = 0; i < addresses.size(); i++) {
      NodeAddress node = addresses.get((first + i) % addresses.size());
      Deadline until = suspended.get(node);
      if (until == null || until.hasPassed()) {
        return node;
      }
    }
    return addresses.get(first);
  }

  public void suspend(NodeAddress node, Duration time) {
    suspended.put(node, Deadline.in(time));
  }

  /** Turns to the next node, unless another thread has left this one already. */
  public void leave(NodeAddress node) {
    int before = current.get();
    if (current().equals(node)) {
      current.compareAndSet(before, (addresses.indexOf(node) + 1) % addresses.size());
    }
  }

  static void report(Problem problem) {
    LOG.warn("Passed over {}: {}", problem.node(), problem.reason());
  }

  @Override
  public void close() {
    transport.close();
  }
}
