package io.quorate.proxy.shards;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.KeyAccess;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The states of the shards that a read needs. Each owns its keys and has no lock on them, and none
 * holds a commit that another has not heard of.
 */
public final class ConsistentCut {
  private final ShardClients shards;
  private final NavigableMap<Integer, ProvedState> states;
  private final Map<KeyPath, Integer> owners;

  public ConsistentCut(
      ShardClients shards,
      NavigableMap<Integer, ProvedState> states,
      Map<KeyPath, Integer> owners) {
    this.shards = shards;
    this.states = states;
    this.owners = owners;
  }

  public List<ProvedState> states() {
    return List.copyOf(states.values());
  }

  /** Returns the state, if the read needed only one. */
  public ProvedState only() {
    if (states.size() > 1) {
      throw new InputException(
          "Every shard has a part of the root, and heights of its own. Choose a shard, as with"
              + " --shard.");
    }
    return states.firstEntry().getValue();
  }

  /** Returns an item for each key, in the order given. */
  public List<ProvedState.Item> items(List<KeyPath> keys) {
    Limits.check("The read", keys.size(), "keys", Limits.KEYS_AT_ONCE);
    Map<KeyPath, ProvedState.Item> found = new HashMap<>();
    byShard(keys)
        .forEach(
            (shard, own) -> state(shard).items(own).forEach(item -> found.put(item.key(), item)));
    found.computeIfPresent(
        KeyPath.ROOT,
        (root, item) -> states.size() == 1 ? item : new ProvedState.Item(root, entry(root), null));
    return keys.stream().map(key -> requireNonNull(found.get(key))).toList();
  }

  public Entry entry(KeyPath key) {
    return !key.isRoot() || states.size() == 1
        ? state(ownerOf(key)).entry(key)
        : new Entry(
            0,
            null,
            states.values().stream()
                .map(state -> state.entry(key).beneath())
                .reduce(Tally.NONE, Tally::plus));
  }

  /** Hands over every child or descendant, a verified page at a time. */
  public void list(KeyPath key, boolean recursive, Consumer<KeyPath> each) {
    walk(
        Ranges.of(recursive ? key.descendants() : key.children()),
        null,
        false,
        item -> {
          each.accept(item.key());
          return true;
        });
  }

  /** As {@link ProvedState#walk}, in the order of one tree. */
  public void walk(
      Ranges ranges,
      @Nullable KeyPath after,
      boolean longValues,
      Predicate<ProvedState.Item> taker) {
    if (states.size() == 1) {
      only().walk(ranges, after, longValues, taker);
      return;
    }
    Queue<Part> parts =
        new PriorityQueue<>(Comparator.comparing(part -> part.page.element().key().key()));
    states.values().stream()
        .map(state -> new Part(state, ranges, longValues))
        .filter(part -> part.fill(after))
        .forEach(parts::add);
    for (Part part = parts.poll(); part != null; part = parts.poll()) {
      ProvedState.Item item = part.page.remove();
      if (!taker.test(item)) {
        return;
      }
      if (!part.page.isEmpty() || part.fill(item.key())) {
        parts.add(part);
      }
    }
  }

  public JsonNode receiptOfValues(List<KeyPath> keys) {
    return Receipts.join(
        byShard(keys).entrySet().stream()
            .map(part -> Receipts.ofValues(state(part.getKey()), part.getValue()))
            .toList());
  }

  public JsonNode receiptOfListing(KeyPath key, boolean recursive) {
    return Receipts.join(
        states.values().stream().map(state -> Receipts.ofListing(state, key, recursive)).toList());
  }

  /** Returns why one of the states cannot give its part of a read. */
  Optional<Failure> objection(Map<Integer, List<KeyAccess>> parts) {
    return shards
        .each(parts.keySet(), shard -> state(shard).objection(requireNonNull(parts.get(shard))))
        .values()
        .stream()
        .flatMap(Optional::stream)
        .findFirst();
  }

  /**
   * A shard records how far it has heard of each other. A state from before that could lack its
   * half of a commit.
   */
  public boolean isConsistent() {
    return states.size() == 1
        || shards.each(states.keySet(), shard -> state(shard).shards()).values().stream()
            .flatMap(List::stream)
            .allMatch(
                heard ->
                    !states.containsKey(heard.number())
                        || state(heard.number()).height() >= heard.seen());
  }

  private Map<Integer, List<KeyPath>> byShard(List<KeyPath> keys) {
    return keys.isEmpty()
        ? Map.of(states.firstKey(), keys)
        : keys.stream().collect(groupingBy(this::ownerOf, TreeMap::new, toList()));
  }

  public int ownerOf(KeyPath key) {
    return states.size() == 1 || key.isRoot()
        ? states.firstKey()
        : requireNonNull(owners.get(key.directory()));
  }

  private ProvedState state(int shard) {
    return requireNonNull(states.get(shard));
  }

  /** One shard's keys, a page at a time. */
  private static final class Part {
    final Queue<ProvedState.Item> page = new ArrayDeque<>();
    private final ProvedState state;
    private final Ranges ranges;
    private final boolean longValues;
    private long bytes;

    Part(ProvedState state, Ranges ranges, boolean longValues) {
      this.state = state;
      this.ranges = ranges;
      this.longValues = longValues;
    }

    boolean fill(@Nullable KeyPath after) {
      bytes = 0;
      state.walk(
          ranges,
          after,
          longValues,
          item -> {
            bytes += item.value() == null ? 0 : item.value().size();
            return page.add(item) && page.size() < Limits.PAGE_LEAVES && bytes < Limits.PAGE_BYTES;
          });
      return !page.isEmpty();
    }
  }
}
