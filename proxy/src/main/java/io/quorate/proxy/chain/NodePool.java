package io.quorate.proxy.chain;

import static java.util.stream.Collectors.toCollection;

import io.quorate.client.NotKeptException;
import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.Environment;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.runtime.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The nodes that a client may ask. It stays with one until that fails it, and turns to its
 * directory when one has.
 */
public final class NodePool implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodePool.class);
  private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

  private final Environment environment;
  private final NodeList list;
  private final Duration timeout;
  private final AtomicReference<NodeAddress> current = new AtomicReference<>();
  private final Map<NodeAddress, Deadline> suspended = new ConcurrentHashMap<>();
  private final AtomicInteger left = new AtomicInteger();

  public NodePool(
      List<NodeAddress> addresses,
      Duration timeout,
      RpcCredentials credentials,
      Environment environment) {
    this(new NodeList(addresses, credentials, "", null, environment), timeout, environment);
  }

  private NodePool(NodeList list, Duration timeout, Environment environment) {
    this.list = list;
    this.timeout = timeout;
    this.environment = environment;
  }

  /** Returns a profile's nodes, and those of its chain that its aggregators find. */
  public static NodePool of(Profile profile, Duration timeout, Environment environment) {
    String chainId = profile.trust().chainId();
    int shard = Shard.numberOf(chainId);
    NodeList.Search search =
        conditions -> {
          try (DiscoveryClient discovery =
              new DiscoveryClient(profile.aggregators(), profile.credentials(), environment)) {
            return discovery.endpoints(chainId, conditions);
          }
        };
    return new NodePool(
        new NodeList(
            profile.nodes(),
            profile.credentials(),
            shard == 0 ? "" : " of shard " + shard,
            profile.aggregators().isEmpty() ? null : search,
            environment),
        timeout,
        environment);
  }

  public List<NodeAddress> addresses() {
    return list.all(newDeadline());
  }

  public Deadline newDeadline() {
    return environment.deadline(timeout);
  }

  public <T> T ask(Function<EngineRpc, T> question) {
    return ask(newDeadline(), question);
  }

  /**
   * Returns the first answer that the question accepts. Nodes that are merely behind are asked
   * again.
   */
  public <T> T ask(Deadline deadline, Function<EngineRpc, T> question) {
    return ask(
        deadline,
        list.canSearch(),
        anyFailed -> inTurn(anyFailed && list.canSearch() ? null : current.get()),
        question);
  }

  /** As {@link #ask}, but of one node. */
  public <T> T askOnly(NodeAddress node, Function<EngineRpc, T> question) {
    return ask(newDeadline(), false, anyFailed -> List.of(node), question);
  }

  /** Returns nothing if the node does not give an answer that the question accepts. */
  public <T> Optional<T> tryOnly(NodeAddress node, Function<EngineRpc, T> question) {
    try {
      return Optional.of(askOnly(node, question));
    } catch (QuorateException e) {
      return Optional.empty();
    }
  }

  /**
   * Takes what gives the nodes in order. That may change as a search comes in, which puts new ones
   * first.
   */
  private <T> T ask(
      Deadline deadline,
      boolean search,
      Function<Boolean, List<NodeAddress>> order,
      Function<EngineRpc, T> question) {
    Map<NodeAddress, NodeProblem> problems = new LinkedHashMap<>();
    do {
      Set<NodeAddress> done =
          problems.values().stream()
              .filter(problem -> !problem.passing())
              .map(NodeProblem::node)
              .collect(toCollection(HashSet::new));
      while (true) {
        NodeAddress node =
            order.apply(!done.isEmpty()).stream()
                .filter(other -> !done.contains(other))
                .findFirst()
                .orElse(null);
        if (node == null) {
          break;
        }
        done.add(node);
        NodeProblem earlier = problems.get(node);
        try {
          T answer = question.apply(rpc(node, deadline));
          current.set(node);
          left.set(0);
          problems.values().stream()
              .filter(problem -> !problem.passing())
              .forEach(NodePool::report);
          return answer;
        } catch (RuntimeException e) {
          NodeProblem problem = NodeProblem.of(node, e);
          // A call that the deadline cut short says less than the node's earlier answer.
          if (earlier == null || !deadline.hasPassed()) {
            problems.put(node, problem);
          }
          if (search && !problem.passing()) {
            list.search(better(problems.values()));
          }
        }
      }
      if (search && problems.values().stream().noneMatch(NodeProblem::passing)) {
        list.await(deadline);
        list.search(better(problems.values()));
        list.await(deadline);
      }
    } while ((problems.values().stream().anyMatch(NodeProblem::passing)
            || !problems.keySet().containsAll(order.apply(true)))
        && deadline.pause(RETRY_PAUSE));
    throw explain(problems.values());
  }

  /** Returns what to tell a caller whom no node served. */
  private QuorateException explain(Collection<NodeProblem> problems) {
    String said = NodeProblem.list(problems);
    Rule rule = NodeProblem.brokenRule(problems);
    if (rule != null) {
      boolean madeAnew = rule == Rule.SAME_CHAIN && !said.contains(Trust.ANOTHER_SHARD);
      return new VerificationFailedException(
          rule,
          "Cannot verify. "
              + said
              + (madeAnew
                  ? " If the cluster was made anew, trust its new genesis file: quorate trust"
                      + " --genesis FILE --replace"
                  : ""));
    }
    OptionalLong earliest = earliestKept(problems);
    return earliest.isPresent()
        ? new NotKeptException(
            earliest.getAsLong(),
            "A height that is needed is pruned. The earliest one kept is "
                + earliest.getAsLong()
                + ". "
                + said)
        : new UnreachableException("No node" + list.owner() + " could serve the request. " + said);
  }

  private static OptionalLong earliestKept(Collection<NodeProblem> problems) {
    return problems.stream().flatMapToLong(problem -> problem.earliest().stream()).min();
  }

  /** Returns what a node must be like to do better than these. */
  private static List<String> better(Collection<NodeProblem> problems) {
    return earliestKept(problems).stream().mapToObj(earliest -> "earliest<" + earliest).toList();
  }

  /** Gives a node its share of the timeout, so that a silent one leaves time for the others. */
  public EngineRpc rpc(NodeAddress node, Deadline deadline) {
    Duration share =
        timeout.dividedBy(Math.min(4, addresses().size() + (list.canSearch() ? 1 : 0)));
    return new EngineRpc(
        list.transport(node),
        node,
        deadline.orSooner(share.compareTo(LEAST_PATIENCE) > 0 ? share : LEAST_PATIENCE));
  }

  /**
   * Returns the Judge for a new profile: the one that the genesis names, or else the one that a
   * node says it reports to. Its word will do, as every verdict is checked.
   */
  public @Nullable NodeAddress judge(@Nullable Path genesis) {
    NodeAddress founded = genesis == null ? null : GenesisFile.judge(genesis);
    if (founded != null) {
      return founded;
    }
    try {
      return ask(
              newDeadline().orSooner(LEAST_PATIENCE.multipliedBy(3)),
              node ->
                  node.judge().filter(judge -> node.address().isLoopback() || !judge.isLoopback()))
          .orElse(null);
    } catch (QuorateException e) {
      LOG.warn(
          "No node said whether the chain has a Judge. If it has, run: quorate trust --judge URL");
      return null;
    }
  }

  /** Returns the node to write through. */
  public NodeAddress current() {
    return inTurn().get(0);
  }

  /** Gives a node nothing for a while, unless no other is left. */
  public void suspend(NodeAddress node, Duration time) {
    suspended.put(node, environment.deadline(time));
  }

  /** Turns to the next node, unless another thread has left this one already. */
  public void leave(NodeAddress node) {
    NodeAddress before = current.get();
    List<NodeAddress> order = inTurn(before);
    if (order.get(0).equals(node)
        && current.compareAndSet(before, order.get(1 % order.size()))
        && list.canSearch()
        && left.incrementAndGet() >= order.size()) {
      left.set(0);
      list.search(List.of());
    }
  }

  /** Returns all the nodes, beginning with the one to write through. */
  List<NodeAddress> inTurn() {
    return inTurn(current.get());
  }

  private List<NodeAddress> inTurn(@Nullable NodeAddress first) {
    List<NodeAddress> order = new ArrayList<>(addresses());
    Collections.rotate(order, first == null ? 0 : -Math.max(0, order.indexOf(first)));
    order.sort(
        Comparator.comparing(
            node ->
                Optional.ofNullable(suspended.get(node))
                    .filter(until -> !until.hasPassed())
                    .isPresent()));
    return order;
  }

  static void report(NodeProblem problem) {
    LOG.warn("Passed over {}: {}", problem.node(), problem.reason());
  }

  @Override
  public void close() {
    list.close();
  }
}
