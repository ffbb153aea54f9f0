package io.quorate.operations.shards;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.quorate.client.NotKeptException;
import io.quorate.machine.AccessList;
import io.quorate.machine.partition.Usage;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.tree.TreeClient;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Where directories would be better off, given which were used together.
 *
 * @param moves the new shard of each directory that is to move, by name
 */
public record PlacementPlan(
    long commands, Score now, Score planned, SortedMap<String, Integer> moves) {
  private static final int MOST_REMEMBERED = 65_536;

  /** A smaller gain is not worth the moves. */
  private static final double LEAST_GAIN = 1.05;

  /**
   * How a placement would serve the commands.
   *
   * @param local the share of them that need one shard
   * @param busiest the work of the shard that has most: one for each command that it runs, and two
   *     for each that it takes part in
   */
  public record Score(double local, long busiest) {}

  /** Learns from each shard's newest signed blocks. */
  public static PlacementPlan learn(TreeClient tree, int blocks) {
    Map<List<String>, Long> uses = new LinkedHashMap<>();
    tree.shards()
        .each(tree.shards().numbers(), shard -> uses(tree.shards().get(shard), blocks))
        .values()
        .forEach(part -> part.forEach((group, times) -> uses.merge(group, times, Long::sum)));
    Map<String, Integer> owners = new HashMap<>();
    tree.reader()
        .locate(uses.keySet().stream().flatMap(List::stream).map(KeyPath::parse).collect(toSet()))
        .forEach((directory, shard) -> owners.put(directory.toString(), shard));
    return of(uses, owners, tree.shards().numbers().size());
  }

  /**
   * Takes how often each group of directories was used, with the one whose shard ran the command
   * first.
   */
  static PlacementPlan of(Map<List<String>, Long> uses, Map<String, Integer> owners, int shards) {
    Usage<String> usage = new Usage<>(MOST_REMEMBERED);
    uses.forEach((group, times) -> usage.add(group, times.doubleValue()));
    Map<String, Integer> parts = usage.partition(shards);
    int[] shardOf = name(parts, owners, shards);
    SortedMap<String, Integer> moves = new TreeMap<>();
    parts.forEach((directory, part) -> moves.put(directory, shardOf[part]));
    moves.entrySet().removeAll(owners.entrySet());
    ToIntFunction<String> owner = directory -> requireNonNull(owners.get(directory));
    Score now = score(uses, owner, shards);
    Score planned =
        score(
            uses, directory -> moves.getOrDefault(directory, owner.applyAsInt(directory)), shards);
    long commands = uses.values().stream().mapToLong(Long::longValue).sum();
    return now.busiest() > LEAST_GAIN * planned.busiest()
        ? new PlacementPlan(commands, now, planned, moves)
        : new PlacementPlan(commands, now, now, new TreeMap<>());
  }

  /** Returns how many times as many such commands the shards could take. */
  public double gain() {
    return planned.busiest() == 0 ? 1 : (double) now.busiest() / planned.busiest();
  }

  /** Gives each part the shard that has most of it already. */
  private static int[] name(Map<String, Integer> parts, Map<String, Integer> owners, int shards) {
    int[][] there = new int[shards][shards + 1];
    parts.forEach((directory, part) -> there[part][requireNonNull(owners.get(directory))]++);
    int[] shardOf = new int[shards];
    Set<Integer> taken = new HashSet<>();
    IntStream.range(0, shards * shards)
        .boxed()
        .sorted(Comparator.comparingInt(pair -> -there[pair / shards][pair % shards + 1]))
        .forEach(
            pair -> {
              if (shardOf[pair / shards] == 0 && taken.add(pair % shards + 1)) {
                shardOf[pair / shards] = pair % shards + 1;
              }
            });
    return shardOf;
  }

  private static Score score(
      Map<List<String>, Long> uses, ToIntFunction<String> shardOf, int shards) {
    long[] work = new long[shards + 1];
    long local = 0;
    long all = 0;
    for (Map.Entry<List<String>, Long> use : uses.entrySet()) {
      int[] needed = use.getKey().stream().mapToInt(shardOf).distinct().toArray();
      for (int i = 0; i < needed.length; i++) {
        work[needed[i]] += (i == 0 ? 1 : 2) * use.getValue();
      }
      local += needed.length == 1 ? use.getValue() : 0;
      all += use.getValue();
    }
    return new Score(all == 0 ? 1 : (double) local / all, LongStream.of(work).max().orElseThrow());
  }

  private static Map<List<String>, Long> uses(ChainClient shard, int blocks) {
    Map<List<String>, Long> uses = new LinkedHashMap<>();
    long first = shard.light().profile().trust().firstHeight();
    long height = shard.read().head().getHeight();
    try {
      for (int count = 0;
          count < blocks && height >= first && uses.size() < MOST_REMEMBERED;
          count++) {
        shard
            .block(height)
            .decoded()
            .forEach(
                transaction ->
                    transaction.commands().stream()
                        .filter(
                            command ->
                                command.then().stream()
                                    .noneMatch(Statement.Admin.class::isInstance))
                        .forEach(
                            command -> {
                              AccessList accesses = new AccessList(command);
                              transaction
                                  .envelope()
                                  .ifPresent(
                                      envelope ->
                                          envelope
                                              .holds()
                                              .forEach(hold -> accesses.add(hold.access())));
                              uses.merge(
                                  accesses.all().stream()
                                      .filter(access -> !access.isEverywhere())
                                      .map(access -> access.path().directory().toString())
                                      .distinct()
                                      .toList(),
                                  1L,
                                  Long::sum);
                            }));
        height = shard.readAt(height - 1).head().getHeight();
      }
    } catch (NotKeptException pruned) {
      // What is kept is the newest.
    }
    uses.remove(List.<String>of());
    return uses;
  }
}
