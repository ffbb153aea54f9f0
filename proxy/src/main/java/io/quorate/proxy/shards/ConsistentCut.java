package io.quorate.proxy.shards;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.Listing;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.DiffPage;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.KeyAccess;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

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

  /** Whether a key has a value or a child. The root always exists. */
  public boolean exists(KeyPath key) {
    return key.isRoot() || entry(key).exists();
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

  /** Returns a listing's keys. Like the other streams, it fetches and verifies a page at a time. */
  public Stream<KeyPath> keys(Listing listing) {
    return limited(merged(state -> state.keys(listing), listing.order()), listing);
  }

  /** Returns a listing's keys with their values. */
  public Stream<ProvedState.Item> items(Listing listing) {
    return limited(
        merged(
            state -> state.items(listing),
            Comparator.comparing(ProvedState.Item::key, listing.order())),
        listing);
  }

  /** Returns the keys in some ranges that have a value. */
  public Stream<ProvedState.Item> values(Ranges ranges) {
    return merged(state -> state.values(ranges), Comparator.comparing(item -> item.key().key()));
  }

  public long count(Listing listing) {
    long count = states.values().stream().mapToLong(state -> state.count(listing)).sum();
    return listing.limit() == Listing.NO_LIMIT ? count : Math.min(count, listing.limit());
  }

  /** Returns the keys in some ranges whose values differ in a second cut, in order. */
  public Stream<DiffPage.Difference> diff(ConsistentCut after, Ranges all) {
    // No node can compare states of two chains, so a directory that has moved is read whole.
    List<Stream<DiffPage.Difference>> parts =
        !states.keySet().equals(after.states.keySet())
            ? List.of(
                values(all)
                    .map(
                        item ->
                            new DiffPage.Difference(
                                item.key(), Optional.ofNullable(item.value()), Optional.empty())),
                after
                    .values(all)
                    .map(
                        item ->
                            new DiffPage.Difference(
                                item.key(), Optional.empty(), Optional.ofNullable(item.value()))))
            : states.keySet().stream()
                .flatMap(
                    shard ->
                        all.list().stream()
                            .map(
                                range ->
                                    shards
                                        .get(shard)
                                        .diff(state(shard), after.state(shard), range)))
                .toList();
    return SortedStreams.merge(
            parts,
            Comparator.comparing(found -> found.key().key()),
            (one, other) ->
                new DiffPage.Difference(
                    one.key(), one.before().or(other::before), one.after().or(other::after)))
        .filter(found -> !found.before().equals(found.after()));
  }

  public JsonNode receiptOfValues(List<KeyPath> keys) {
    return Receipts.ofValues(
        byShard(keys).entrySet().stream()
            .map(part -> Map.entry(state(part.getKey()), part.getValue()))
            .toList());
  }

  /**
   * With a limit, each shard's part ends where the whole listing does, and so shows no key beyond
   * it.
   */
  public JsonNode receiptOfListing(Listing listing) {
    Optional<KeyPath> last =
        states.size() == 1 || listing.limit() == Listing.NO_LIMIT
            ? Optional.empty()
            : keys(listing).skip(listing.limit() - 1).findFirst();
    return Receipts.ofListing(states(), last.map(listing::through).orElse(listing));
  }

  public JsonNode receiptOfCount(Listing listing) {
    return Receipts.ofCount(states(), listing);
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

  private <T> Stream<T> merged(Function<ProvedState, Stream<T>> part, Comparator<T> order) {
    return SortedStreams.merge(
        states.values().stream().map(part).toList(), order, (one, same) -> one);
  }

  private <T> Stream<T> limited(Stream<T> all, Listing listing) {
    return listing.limit() == Listing.NO_LIMIT ? all : all.limit(listing.limit());
  }
}
