package io.quorate.proxy.routing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.UnreachableException;
import io.quorate.machine.AccessList;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.shards.DirectoryMove;
import io.quorate.proxy.shards.ShardMap;
import io.quorate.proxy.shards.StepRelayer;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;

/** Gives each new directory its first shard, before a command writes to it. */
final class DirectoryHomes {
  /**
   * A command that makes more new directories leaves them on the first shard, as each home takes
   * three steps.
   */
  static final int MOST_AT_ONCE = 16;

  /** A shard that takes longer to answer gets no new directory. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final ShardMap map;
  private final ShardWriters writers;
  private final Dispatcher dispatcher;
  private final AdmissionProbes probes;
  private final StepRelayer relayer;
  private final Scheduler scheduler;
  private final Map<KeyPath, CompletableFuture<?>> underWay = new ConcurrentHashMap<>();

  DirectoryHomes(
      ShardMap map,
      ShardWriters writers,
      Dispatcher dispatcher,
      AdmissionProbes probes,
      StepRelayer relayer,
      Scheduler scheduler) {
    this.map = map;
    this.writers = writers;
    this.dispatcher = dispatcher;
    this.probes = probes;
    this.relayer = relayer;
    this.scheduler = scheduler;
  }

  /** Whether a command can be sent without a word from any shard. */
  boolean areKnown(AccessList accesses) {
    return map.recall(ShardMap.directories(accesses.all()))
        .filter(locations -> homeless(accesses, locations).isEmpty())
        .isPresent();
  }

  /**
   * Returns where a command's directories are, once the new ones have their homes; or nothing while
   * one is on its way.
   */
  Optional<Map<KeyPath, ShardMap.Found>> locate(AccessList accesses, Deadline deadline) {
    Set<KeyPath> directories = ShardMap.directories(accesses.all());
    return map.locate(directories)
        .flatMap(
            locations -> {
              Collection<KeyPath> keys = homeless(accesses, locations);
              assignAll(
                  keys,
                  accesses.isJob() ? () -> inputShard(locations) : dispatcher::home,
                  deadline);
              return keys.isEmpty() ? Optional.of(locations) : map.locate(directories);
            });
  }

  /**
   * Returns a written key of each directory that is yet to get a home. A key without a slash is no
   * directory so far, and stays on the first shard.
   */
  private static Collection<KeyPath> homeless(
      AccessList accesses, Map<KeyPath, ShardMap.Found> locations) {
    return accesses.written().stream()
        .filter(
            key ->
                !key.parent().isRoot() && requireNonNull(locations.get(key.directory())).unborn())
        .collect(toMap(KeyPath::directory, key -> key, (first, later) -> first, LinkedHashMap::new))
        .values();
  }

  /** A new directory for a job's result goes where the job's arguments are. */
  private static int inputShard(Map<KeyPath, ShardMap.Found> locations) {
    return locations.values().stream()
        .filter(found -> !found.unborn())
        .mapToInt(ShardMap.Found::shard)
        .min()
        .orElse(Shard.FIRST);
  }

  private void assignAll(Collection<KeyPath> keys, IntSupplier home, Deadline deadline) {
    if (keys.size() > MOST_AT_ONCE) {
      keys.forEach(key -> map.settle(key.directory()));
      return;
    }
    try {
      keys.stream()
          .map(
              key ->
                  underWay.computeIfAbsent(
                      key.directory(),
                      directory ->
                          CompletableFuture.runAsync(
                              () -> assign(key, home.getAsInt(), deadline), scheduler)))
          .toList()
          .forEach(scheduler::join);
    } finally {
      keys.forEach(key -> underWay.remove(key.directory()));
    }
  }

  private void assign(KeyPath key, int home, Deadline deadline) {
    int shard = home;
    KeyPath directory = key.directory();
    CompletableFuture<?> probe = probes.probe(List.of(shard));
    if (!scheduler.deadline(PATIENCE).await(probe) || probe.isCompletedExceptionally()) {
      dispatcher.rest(shard);
      shard = Shard.FIRST;
    }
    try {
      if (shard == Shard.FIRST
          || writers
                  .on(Shard.FIRST)
                  .write(Command.of(new Statement.Home(key, shard)))
                  .outcome()
                  .failure()
              != null) {
        map.settle(directory);
        return;
      }
    } catch (OutcomeUnknownException e) {
      throw new UnreachableException(
          "The first shard did not give the new directory a home in time. Nothing was written.");
    }
    map.forget(List.of(directory));
    new DirectoryMove(relayer, Shard.FIRST, directory, () -> deadline).run();
  }
}
