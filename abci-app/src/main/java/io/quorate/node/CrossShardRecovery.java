package io.quorate.node;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.TxId;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.shards.DirectoryMove;
import io.quorate.proxy.shards.ShardClients;
import io.quorate.proxy.shards.StepRelayer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs in each node of a shard, and finishes what clients have left: locks, decisions and moves. It
 * also tells the other shards of new validators. While there is none, it asks nobody.
 */
public final class CrossShardRecovery implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CrossShardRecovery.class);

  /**
   * A client that is alive needs less. Each node adds up to as much again, so that they seldom all
   * send one step.
   */
  private static final long GRACE_MILLIS = 2_000;

  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final int MOST_AT_ONCE = 32;
  private static final int MOST_LOOKED_AT = 10_000;

  private final int shard;
  private final Function<List<Shard>, ShardClients> connect;

  private final Environment environment;
  private final Set<Object> busy = ConcurrentHashMap.newKeySet();
  private final Map<Object, Deadline> due = new HashMap<>();
  private final Map<Object, Object> progress = new ConcurrentHashMap<>();
  private List<List<Object>> table = List.of();
  private @Nullable ShardClients shards;
  private @Nullable StepRelayer relayer;
  private volatile String lastTrouble = "";
  private volatile Hash announced;
  private volatile boolean closed;

  public CrossShardRecovery(
      Trust root, Function<List<Shard>, ShardClients> connect, Environment environment) {
    this.environment = environment;
    this.shard = Shard.numberOf(root.chainId());
    this.announced = root.sets().firstEntry().getValue();
    this.connect = connect;
  }

  /** Begins whatever the node's newest state has waited for long enough. */
  public synchronized void look(Trie state) {
    if (closed) {
      return;
    }
    Map<Object, Consumer<StepRelayer>> open = new LinkedHashMap<>();
    Map<Integer, List<TxId>> pending = new TreeMap<>();
    under(state, SystemKeys.DECISIONS)
        .forEach(
            leaf ->
                SystemRecords.decision(leaf)
                    .getPendingList()
                    .forEach(
                        participant ->
                            pending
                                .computeIfAbsent(participant, unused -> new ArrayList<>())
                                .add(SystemKeys.idIn(leaf))));
    pending.forEach(
        (participant, ids) ->
            open.put(
                participant,
                relayer ->
                    relayer.forget(shard, participant, ids, environment.deadline(PATIENCE))));
    under(state, SystemKeys.MOVES)
        .map(SystemKeys::pathIn)
        .filter(
            directory ->
                Locations.of(state.find(SystemKeys.location(directory))).getShard() != shard)
        .forEach(directory -> open.put(directory, relayer -> move(relayer, directory)));
    under(state, SystemKeys.PREPARED)
        .map(SystemKeys::idIn)
        .forEach(
            id ->
                open.put(id, relayer -> relayer.finish(shard, id, environment.deadline(PATIENCE))));
    Hash validators = Roster.of(state).set().hash();
    if (!validators.equals(announced)) {
      open.put(
          validators,
          relayer -> {
            relayer.announce(shard, validators, environment.deadline(PATIENCE));
            announced = validators;
          });
    }
    // A matter's grace begins when its last try ends, so that one that hangs leaves room for
    // others.
    due.keySet().removeAll(busy);
    due.keySet().retainAll(open.keySet());
    progress.keySet().retainAll(open.keySet());
    open.forEach(
        (matter, work) -> {
          if (due.computeIfAbsent(matter, unused -> grace()).hasPassed()
              && busy.size() < MOST_AT_ONCE
              && busy.add(matter)) {
            due.remove(matter);
            StepRelayer current = relayer(state);
            environment.scheduler().execute(() -> run(matter, () -> work.accept(current)));
          }
        });
  }

  /** A move that has got further since the last look has somebody at work on it. */
  private void move(StepRelayer relayer, KeyPath directory) {
    DirectoryMove removal =
        new DirectoryMove(relayer, shard, directory, () -> environment.deadline(PATIENCE));
    Object now = removal.progress();
    if (now.equals(progress.put(directory, now))) {
      removal.run();
    }
  }

  private void run(Object matter, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      String trouble = String.valueOf(e.getMessage());
      if (!closed && !trouble.equals(lastTrouble)) {
        LOG.warn(
            "Work that was left between shards is not finished, and will be tried again. {}",
            trouble);
      }
      lastTrouble = trouble;
    } finally {
      busy.remove(matter);
    }
  }

  /** Connects anew when the admins have changed a shard's chain or its nodes. */
  private StepRelayer relayer(Trie state) {
    List<Shard> known = under(state, SystemKeys.PEERS).map(SystemRecords::peer).toList();
    List<List<Object>> now =
        known.stream().map(peer -> List.<Object>of(peer.chainId(), peer.nodes())).toList();
    if (relayer == null || !now.equals(table)) {
      Optional.ofNullable(shards).ifPresent(ShardClients::close);
      table = now;
      shards = connect.apply(known);
      relayer = new StepRelayer(shards);
    }
    return relayer;
  }

  private Deadline grace() {
    return environment.deadline(
        Duration.ofMillis(GRACE_MILLIS + environment.random().nextLong(GRACE_MILLIS)));
  }

  private static Stream<Leaf> under(Trie state, Bytes prefix) {
    return StreamSupport.stream(state.scan(Range.under(prefix)).spliterator(), false)
        .limit(MOST_LOOKED_AT);
  }

  @Override
  public synchronized void close() {
    closed = true;
    Optional.ofNullable(shards).ifPresent(ShardClients::close);
  }
}
