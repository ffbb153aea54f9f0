package io.quorate.directory;

import io.quorate.protocol.InputException;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.Threads;
import io.quorate.proxy.directory.Card;
import io.quorate.proxy.directory.Fact;
import io.quorate.proxy.rpc.Deadline;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.Pass;
import io.quorate.proxy.rpc.Transport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes a node's records to every aggregator of its group, for as long as its settings file is
 * there.
 */
public final class Agent implements AutoCloseable {
  /** How often each aggregator gets the card. */
  static final Duration PUSH = Duration.ofSeconds(2);

  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

  private record Reading(Optional<Fact> fact, Deadline stale) {}

  private final Path file;
  private final SigningKey key;
  private final Pass pass;
  private final List<Providers.Provider> builtIn;
  private final Map<String, Reading> readings = new HashMap<>();
  private final Map<NodeAddress, Deadline> due = new HashMap<>();
  private final Set<NodeAddress> busy = ConcurrentHashMap.newKeySet();
  private final Map<Object, String> complaints = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> Threads.daemon("quorate-agent", task));
  private @Nullable AgentSettings settings;
  private Transport transport;
  private Deadline nextLook = Deadline.in(Duration.ZERO);

  public Agent(Path file, SigningKey key, Pass pass, List<Providers.Provider> builtIn) {
    this.file = file;
    this.key = key;
    this.pass = pass;
    this.builtIn = builtIn;
    this.transport = new Transport(List.of(), pass);
  }

  public synchronized List<NodeAddress> aggregators() {
    return settings == null ? List.of() : settings.aggregators();
  }

  /** Does what is due. It is to be called several times a second. */
  public synchronized void tick() {
    if (nextLook.hasPassed()) {
      nextLook = Deadline.in(PUSH.dividedBy(2));
      AgentSettings now = Files.exists(file) ? AgentSettings.read(file) : null;
      if (!Objects.equals(now, settings)) {
        settings = now;
        readings.clear();
        due.clear();
        transport.close();
        transport = new Transport(now == null ? List.of() : now.aggregators(), pass);
      }
    }
    AgentSettings current = settings;
    List<NodeAddress> waiting =
        current == null
            ? List.of()
            : current.aggregators().stream()
                .filter(
                    address ->
                        !busy.contains(address)
                            && Optional.ofNullable(due.get(address))
                                .filter(next -> !next.hasPassed())
                                .isEmpty())
                .toList();
    if (current != null && !waiting.isEmpty()) {
      Card card =
          Card.sign(
              Stream.concat(Providers.of(current), builtIn.stream())
                  .flatMap(provider -> read(provider).stream())
                  .toList(),
              Instant.now(),
              current.valid(),
              key);
      waiting.forEach(aggregator -> push(aggregator, card, transport));
    }
  }

  private Optional<Fact> read(Providers.Provider provider) {
    Fact fact = provider.fact();
    Reading last = readings.get(fact.name());
    if (last == null
        || last.fact().isEmpty()
        || (fact.refreshSeconds() > 0 && last.stale().hasPassed())) {
      Optional<Fact> value = Optional.empty();
      try {
        value = provider.value().get().map(found -> fact.with(found.toString()));
        complaints.remove(fact.name());
      } catch (InputException e) {
        complain(fact.name(), "The record " + fact.name() + " is left out. " + e.getMessage());
      }
      last = new Reading(value, Deadline.in(Duration.ofSeconds(fact.refreshSeconds())));
      readings.put(fact.name(), last);
    }
    return last.fact();
  }

  private void push(NodeAddress aggregator, Card card, Transport through) {
    busy.add(aggregator);
    due.put(aggregator, Deadline.in(PUSH));
    threads.execute(
        () -> {
          try {
            through.lines(
                aggregator, "v1/records", card.signed(), PUSH, Deadline.in(PUSH), line -> {});
            complaints.remove(aggregator);
          } catch (NodeFailure | InputException e) {
            complain(
                aggregator,
                "The aggregator at "
                    + aggregator
                    + " does not take this node's records. "
                    + e.getMessage());
          } finally {
            busy.remove(aggregator);
          }
        });
  }

  private void complain(Object about, String complaint) {
    // A time in it makes no news.
    String gist = complaint.replaceAll("[0-9]+", "");
    if (!gist.equals(complaints.put(about, gist))) {
      LOG.warn("{}", complaint);
    }
  }

  @Override
  public synchronized void close() {
    threads.shutdownNow();
    transport.close();
  }
}
