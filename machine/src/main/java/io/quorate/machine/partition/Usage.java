package io.quorate.machine.partition;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Which things are used together and how often, in bounded memory. Each period counts half as much
 * as the next.
 */
public final class Usage<K extends Comparable<K>> {
  /** A group that was used once is forgotten after seven periods. */
  private static final double LEAST_WEIGHT = 0.01;

  private final int most;

  // In the order of first use, so that the same history gives the same partition.
  private final Map<List<K>, Double> groups = new LinkedHashMap<>();

  /** Keeps the heaviest groups, with so many members in all. */
  public Usage(int most) {
    this.most = most;
  }

  public void add(Collection<K> together, double times) {
    groups.merge(
        together.size() == 1
            ? List.copyOf(together)
            : together.stream().distinct().sorted().toList(),
        times,
        Double::sum);
  }

  /** Ends a period. */
  public void age() {
    groups.replaceAll((group, weight) -> weight / 2);
    groups.values().removeIf(weight -> weight < LEAST_WEIGHT);
  }

  /** Drops what does not fit, and returns the part of each thing that is left. */
  public Map<K, Integer> partition(int parts) {
    trim();
    Map<K, Integer> numbers = new HashMap<>();
    var graph = new Hypergraph.Builder();
    groups.forEach(
        (group, weight) -> {
          int[] members = new int[group.size()];
          long times = Math.round(weight / LEAST_WEIGHT);
          for (int i = 0; i < members.length; i++) {
            members[i] = numbers.computeIfAbsent(group.get(i), unused -> numbers.size());
            graph.load(members[i], times);
          }
          graph.net(members, times);
        });
    int[] partOf = Partitioner.partition(graph.build(), parts);
    numbers.replaceAll((thing, number) -> partOf[number]);
    return numbers;
  }

  private void trim() {
    int members = groups.keySet().stream().mapToInt(List::size).sum();
    if (members > most) {
      for (List<K> lightest :
          groups.entrySet().stream()
              .sorted(Map.Entry.comparingByValue())
              .map(Map.Entry::getKey)
              .toList()) {
        if (members > most) {
          members -= lightest.size();
          groups.remove(lightest);
        }
      }
    }
  }
}
