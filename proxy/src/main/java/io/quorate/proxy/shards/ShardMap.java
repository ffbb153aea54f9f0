package io.quorate.proxy.shards;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Where directories were last proved to be. It may be out of date, as every read and write proves
 * ownership again.
 */
public final class ShardMap {
  private static final int MOST_KNOWN = 100_000;

  /** Callers that wait for one move share each look at it. */
  private static final Duration MOVING_PAUSE = Duration.ofMillis(100);

  /**
   * A shard's word on a directory.
   *
   * @param unborn whether it is the first shard's only because nobody has made it yet
   */
  public record Found(ShardWire.Location location, boolean served, boolean unborn) {
    public int shard() {
      return location.getShard();
    }
  }

  private final ShardClients shards;
  private final Cache<KeyPath, Found> known =
      Caffeine.newBuilder().maximumSize(MOST_KNOWN).executor(Runnable::run).build();
  private final Cache<KeyPath, Boolean> moving;
  private final Scheduler scheduler;

  public ShardMap(ShardClients shards) {
    this.shards = shards;
    this.scheduler = shards.environment().scheduler();
    this.moving =
        Caffeine.newBuilder()
            .expireAfterWrite(MOVING_PAUSE)
            .ticker(scheduler::nanoTime)
            .executor(Runnable::run)
            .build();
  }

  public static Set<KeyPath> directories(Collection<KeyAccess> accesses) {
    return accesses.stream()
        .map(access -> access.path().directory())
        .filter(path -> !path.isRoot())
        .collect(toCollection(LinkedHashSet::new));
  }

  /** Returns where they all are, if no shard has to be asked for that. */
  public Optional<Map<KeyPath, Found>> recall(Set<KeyPath> directories) {
    return Optional.of(known.getAllPresent(directories))
        .filter(found -> found.size() == directories.size());
  }

  /**
   * Returns where they all are, or nothing while one is on its way. All shards are asked at once,
   * so none is needed but the owner.
   */
  public Optional<Map<KeyPath, Found>> locate(Set<KeyPath> directories) {
    Map<KeyPath, Found> best = new HashMap<>(known.getAllPresent(directories));
    List<KeyPath> missing =
        directories.stream().filter(directory -> !best.containsKey(directory)).toList();
    if (missing.isEmpty() || !moving.getAllPresent(missing).isEmpty()) {
      return Optional.of(best).filter(all -> missing.isEmpty());
    }
    Map<Integer, CompletableFuture<Map<KeyPath, Found>>> answers =
        shards.begin(shards.numbers(), shard -> ask(shard, missing));
    Map<Integer, CompletableFuture<Map<KeyPath, Found>>> open = new TreeMap<>(answers);
    while (!open.isEmpty()
        && (best.size() < directories.size() || !best.values().stream().allMatch(Found::served))) {
      scheduler.join(
          CompletableFuture.anyOf(open.values().toArray(CompletableFuture<?>[]::new))
              .exceptionally(failure -> false));
      answers.forEach(
          (shard, answer) -> {
            if (answer.isDone() && open.remove(shard) != null) {
              Futures.result(answer)
                  .orElse(Map.of())
                  .forEach((directory, found) -> best.merge(directory, found, ShardMap::later));
            }
          });
    }
    for (KeyPath directory : missing) {
      Found found = best.get(directory);
      if (found != null && found.served()) {
        known.put(directory, found);
      } else {
        // If the shard that should have it gave no answer, that is the cause.
        scheduler.join(
            answers.getOrDefault(
                found == null ? Shard.FIRST : found.shard(),
                requireNonNull(answers.get(Shard.FIRST))));
        moving.put(directory, true);
      }
    }
    return Optional.of(best).filter(all -> all.values().stream().allMatch(Found::served));
  }

  public void forget(Collection<KeyPath> directories) {
    known.invalidateAll(directories);
  }

  public static UnreachableException notArrived() {
    return new UnreachableException(
        "A directory is moving between shards, and has not arrived in time. Nothing was written.");
  }

  /** Takes it that a directory has been given its home, or is to stay where it is. */
  public void settle(KeyPath directory) {
    known
        .asMap()
        .computeIfPresent(
            directory, (same, found) -> new Found(found.location(), found.served(), false));
  }

  private Map<KeyPath, Found> ask(int shard, List<KeyPath> directories) {
    LeafLookup state =
        LeafLookup.of(
            shards
                .get(shard)
                .readSettled()
                .leaves(
                    Ranges.ofKeys(
                        directories.stream()
                            .flatMap(
                                directory ->
                                    Stream.of(SystemKeys.location(directory), directory.key()))
                            .toList())));
    return directories.stream()
        .collect(
            toMap(
                directory -> directory,
                directory -> {
                  ShardWire.Location location =
                      Locations.of(state.find(SystemKeys.location(directory)));
                  return new Found(
                      location,
                      Locations.isAt(shard, location),
                      location.getEpoch() == 0 && state.find(directory.key()) == null);
                }));
  }

  private static Found later(Found one, Found other) {
    int order = Long.compare(one.location().getEpoch(), other.location().getEpoch());
    return order > 0 || (order == 0 && one.served()) ? one : other;
  }
}
