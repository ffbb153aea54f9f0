package io.quorate.proxy.routing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.shards.ShardClients;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;

/**
 * Lets clients that want the same locks take turns, though they never hear from each other. They
 * all wait until a shard has no lock, and so try again in the same block. Between two such rounds
 * lies a state without locks, which serves readers and the commands that need several of the keys.
 */
final class LockTurns {
  /** A shard that is busy with other keys is never without a lock, so that wait has this bound. */
  private static final Duration ROUND = Duration.ofMillis(500);

  /**
   * A command sends so much later for each turn that it has yet to lose, so the oldest comes first.
   */
  private static final Duration HEAD_START = Duration.ofMillis(2);

  /** A node may lie about a lock, so the command is tried again after this long anyway. */
  private static final Duration LONGEST_WATCH = Duration.ofSeconds(2);

  /** A watcher holds one of the threads that plan all commands, and polls a node. */
  private static final int MOST_WATCHERS = 16;

  private static final int RANKS = 5;
  private static final Duration POLL = Duration.ofMillis(4);
  private static final Duration MEMORY = Duration.ofSeconds(10);
  private static final int REMEMBERED_KEYS = 1_000;

  private final ShardClients shards;
  private final Scheduler scheduler;
  private final AtomicInteger watchers = new AtomicInteger();
  // The oldest first.
  private final Map<KeyPath, Deadline> contended = new LinkedHashMap<>();

  LockTurns(ShardClients shards, Scheduler scheduler) {
    this.shards = shards;
    this.scheduler = scheduler;
  }

  /** Notes that a command with these keys has met a lock. */
  synchronized void lost(List<KeyAccess> accesses) {
    for (KeyAccess access : accesses) {
      contended.remove(access.path());
      contended.put(access.path(), scheduler.deadline(MEMORY));
      if (contended.size() > REMEMBERED_KEYS) {
        contended.remove(contended.keySet().iterator().next());
      }
    }
  }

  synchronized boolean isContended(List<KeyAccess> accesses) {
    return accesses.stream()
        .map(access -> contended.get(access.path()))
        .anyMatch(until -> until != null && !until.hasPassed());
  }

  /**
   * Waits until no lock seems to be on any of these shards' keys, and returns whether it saw one.
   */
  boolean awaitRelease(Map<Integer, List<KeyAccess>> parts, Deadline deadline) {
    Deadline watch = deadline.orSooner(LONGEST_WATCH);
    boolean sawLock = false;
    for (Map.Entry<Integer, List<KeyAccess>> part : parts.entrySet()) {
      sawLock |= await(part.getKey(), part.getValue(), watch);
    }
    return sawLock;
  }

  /** Waits for the round to end on these shards, and then for those who have lost more turns. */
  void awaitTurn(Set<Integer> numbers, int turnsLost, Deadline deadline) {
    Deadline round = deadline.orSooner(ROUND);
    numbers.forEach(shard -> await(shard, List.of(KeyAccess.tree(KeyPath.ROOT)), round));
    deadline.pause(HEAD_START.multipliedBy(Math.max(0, RANKS - turnsLost)));
  }

  /** Returns whether it saw a lock. It does not look if too many commands are watching already. */
  @CanIgnoreReturnValue
  private boolean await(int shard, List<KeyAccess> accesses, Deadline deadline) {
    long began = scheduler.nanoTime();
    boolean sawLock = false;
    try {
      if (watchers.incrementAndGet() <= MOST_WATCHERS) {
        while (seemsLocked(shard, accesses, deadline)
            && deadline.pause(POLL.plus(scheduler.since(began).dividedBy(64)))) {
          sawLock = true;
        }
      }
      return sawLock;
    } finally {
      watchers.decrementAndGet();
    }
  }

  /**
   * Takes a node's word, which comes a block before its proof and decides only when to send. If it
   * has none, the next try says what is wrong with it.
   */
  private boolean seemsLocked(int shard, List<KeyAccess> accesses, Deadline deadline) {
    NodePool nodes = shards.get(shard).nodes();
    NodeAddress node = nodes.current();
    try {
      Ranges barriers = Ranges.union(Barriers.of(accesses));
      Trie shown =
          ShownTrie.read(nodes.rpc(node, deadline).prove(OptionalLong.empty(), barriers, false));
      LeafLookup claimed =
          LeafLookup.of(
              barriers.list().stream()
                  .flatMap(range -> StreamSupport.stream(shown.scan(range).spliterator(), false))
                  .toList());
      return accesses.stream()
          .anyMatch(
              access ->
                  Barriers.objection(access, shard, claimed)
                      .filter(failure -> failure.is(Code.LOCKED))
                      .isPresent());
    } catch (NodeFailure | VerificationException | InputException e) {
      return false;
    }
  }
}
