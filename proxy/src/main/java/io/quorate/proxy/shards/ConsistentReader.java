package io.quorate.proxy.shards;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds states of the shards that can be read together. A tree on one chain is the case of a reader
 * that is confined to its only shard.
 */
public final class ConsistentReader {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);

  private static final Duration POLL = Duration.ofMillis(10);

  private final ShardClients shards;
  private final ShardMap map;
  private final int main;
  private final boolean confined;

  /**
   * Takes the shard that answers what is about no key.
   *
   * @param confined whether every read is of that shard alone
   */
  public ConsistentReader(ShardClients shards, ShardMap map, int main, boolean confined) {
    this.shards = shards;
    this.map = map;
    this.main = main;
    this.confined = confined;
  }

  public boolean isConfined() {
    return confined;
  }

  /** Returns the shards that a read of the whole tree covers. */
  public List<Integer> covered() {
    return confined ? List.of(main) : shards.numbers();
  }

  /** Waits for as long as a key is locked or moving, up to the timeout. */
  public ConsistentCut read(ReadConsistency consistency, List<KeyAccess> accesses) {
    Set<KeyPath> directories = ShardMap.directories(accesses);
    Deadline deadline = shards.get(main).nodes().newDeadline();
    long began = deadline.scheduler().nanoTime();
    boolean movedSince = false;
    while (true) {
      String obstacle = "A directory is moving between shards.";
      Map<KeyPath, Integer> owners =
          (movedSince ? Optional.of(ownersAt(consistency, directories)) : owners(directories))
              .orElse(null);
      if (owners != null) {
        Map<Integer, List<KeyAccess>> parts = split(accesses, owners);
        if (consistency.isHeight() && parts.size() > 1) {
          throw new InputException(
              "Each shard has heights of its own, and this read needs the shards %s. Give a time in"
                  + " place of the height, or choose a shard, as with --shard.",
              parts.keySet());
        }
        ConsistentCut cut =
            new ConsistentCut(
                shards,
                shards.each(parts.keySet(), shard -> consistency.stateOf(shards.get(shard))),
                owners);
        Optional<Failure> objection = cut.objection(parts);
        if (objection.isEmpty() && cut.isConsistent()) {
          return cut;
        }
        obstacle =
            objection
                .map(Failure::message)
                .orElse("The node of one shard is behind what another shard has heard of it.");
        boolean elsewhere = objection.filter(failure -> failure.is(Code.ELSEWHERE)).isPresent();
        if (elsewhere) {
          map.forget(directories);
        }
        if (elsewhere && !confined && !movedSince && consistency.time().isPresent()) {
          movedSince = true;
          continue;
        }
        // Waiting changes neither a past state nor the user's choice of a shard.
        if (consistency.past()
            ? !elsewhere || movedSince || owners(directories).equals(Optional.of(owners))
            : elsewhere && confined) {
          throw new InputException(
              "%s, %s%s",
              cut.states().stream()
                  .map(state -> "shard " + state.shard() + " at height " + state.height())
                  .collect(joining(" and ", "On ", "")),
              obstacle,
              elsewhere ? " 'quorate history' shows where it was at each change." : "");
        }
      }
      // Between two writers' turns, the keys may be free for only one block.
      if (!deadline.pause(POLL.plus(deadline.scheduler().since(began).dividedBy(32)))) {
        throw new UnreachableException(
            "The read could not be answered before its timeout. Try again, or raise --timeout. "
                + obstacle);
      }
    }
  }

  /** Returns the shard that now serves each directory. */
  public Map<KeyPath, Integer> locate(Set<KeyPath> directories) {
    map.forget(directories);
    return shards
        .get(main)
        .backoff(FIRST_PAUSE)
        .retry(() -> owners(directories))
        .orElseThrow(ShardMap::notArrived);
  }

  private Optional<Map<KeyPath, Integer>> owners(Set<KeyPath> directories) {
    return confined
        ? Optional.of(
            directories.stream().collect(toMap(directory -> directory, directory -> main)))
        : map.locate(directories)
            .map(
                found ->
                    found.entrySet().stream()
                        .collect(
                            toMap(Map.Entry::getKey, location -> location.getValue().shard())));
  }

  /**
   * Returns the shard that served each directory at a time, or the main one if it was on its way.
   */
  private Map<KeyPath, Integer> ownersAt(ReadConsistency time, Set<KeyPath> directories) {
    Collection<ProvedState> states =
        shards.each(shards.numbers(), shard -> time.stateOf(shards.get(shard))).values();
    return directories.stream()
        .collect(
            toMap(
                directory -> directory,
                directory ->
                    states.stream()
                        .filter(state -> Locations.isAt(state.shard(), state.location(directory)))
                        .map(ProvedState::shard)
                        .findAny()
                        .orElse(main)));
  }

  private Map<Integer, List<KeyAccess>> split(
      List<KeyAccess> accesses, Map<KeyPath, Integer> owners) {
    Map<Integer, List<KeyAccess>> parts = new TreeMap<>();
    for (KeyAccess access : accesses) {
      (access.isEverywhere()
              ? covered()
              : List.of(owners.getOrDefault(access.path().directory(), main)))
          .forEach(shard -> parts.computeIfAbsent(shard, unused -> new ArrayList<>()).add(access));
    }
    return parts.isEmpty() ? Map.of(main, List.of()) : parts;
  }
}
