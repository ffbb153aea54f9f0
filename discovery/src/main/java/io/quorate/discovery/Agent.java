package io.quorate.discovery;

import io.quorate.protocol.InputException;
import io.quorate.protocol.SigningKey;
import io.quorate.proxy.Environment;
import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.discovery.NodeAttribute;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import io.quorate.proxy.runtime.Deadline;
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
import java.util.concurrent.Executor;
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

  private record Reading(Optional<NodeAttribute> attribute, Deadline stale) {}

  private final Path file;
  private final SigningKey key;
  private final RpcCredentials credentials;
  private final List<Providers.Provider> builtIn;
  private final Map<String, Reading> readings = new HashMap<>();
  private final Map<NodeAddress, Deadline> due = new HashMap<>();
  private final Set<NodeAddress> busy = ConcurrentHashMap.newKeySet();
  private final Map<Object, String> complaints = new ConcurrentHashMap<>();

  private final Executor threads = Environment.SYSTEM.scheduler();
  private @Nullable AgentSettings settings;
  private Transport transport;
  private Deadline nextLook = Environment.SYSTEM.deadline(Duration.ZERO);

  public Agent(
      Path file, SigningKey key, RpcCredentials credentials, List<Providers.Provider> builtIn) {
    this.file = file;
    this.key = key;
    this.credentials = credentials;
    this.builtIn = builtIn;
    this.transport = Environment.SYSTEM.network().connect(List.of(), credentials);
  }

  public synchronized List<NodeAddress> aggregators() {
    return settings == null ? List.of() : settings.aggregators();
  }

  /** Does what is due. It is to be called several times a second. */
  public synchronized void tick() {
    if (nextLook.hasPassed()) {
      nextLook = Environment.SYSTEM.deadline(PUSH.dividedBy(2));
      AgentSettings now = Files.exists(file) ? AgentSettings.read(file) : null;
      if (!Objects.equals(now, settings)) {
        settings = now;
        readings.clear();
        due.clear();
        transport.close();
        transport =
            Environment.SYSTEM
                .network()
                .connect(now == null ? List.of() : now.aggregators(), credentials);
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
      Announcement announcement =
          Announcement.sign(
              Stream.concat(Providers.of(current), builtIn.stream())
                  .flatMap(provider -> read(provider).stream())
                  .toList(),
              Instant.now(),
              current.valid(),
              key);
      waiting.forEach(aggregator -> push(aggregator, announcement, transport));
    }
  }

  private Optional<NodeAttribute> read(Providers.Provider provider) {
    NodeAttribute attribute = provider.attribute();
    Reading last = readings.get(attribute.name());
    if (last == null
        || last.attribute().isEmpty()
        || (attribute.refreshSeconds() > 0 && last.stale().hasPassed())) {
      Optional<NodeAttribute> value = Optional.empty();
      try {
        value = provider.value().get().map(found -> attribute.with(found.toString()));
        complaints.remove(attribute.name());
      } catch (InputException e) {
        complain(
            attribute.name(), "The record " + attribute.name() + " is left out. " + e.getMessage());
      }
      last =
          new Reading(
              value, Environment.SYSTEM.deadline(Duration.ofSeconds(attribute.refreshSeconds())));
      readings.put(attribute.name(), last);
    }
    return last.attribute();
  }

  private void push(NodeAddress aggregator, Announcement announcement, Transport through) {
    busy.add(aggregator);
    due.put(aggregator, Environment.SYSTEM.deadline(PUSH));
    threads.execute(
        () -> {
          try {
            through.lines(
                aggregator,
                "v1/records",
                announcement.signed(),
                PUSH,
                Environment.SYSTEM.deadline(PUSH),
                line -> {});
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

    transport.close();
  }
}
