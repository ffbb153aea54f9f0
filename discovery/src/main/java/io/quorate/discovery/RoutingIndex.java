package io.quorate.discovery;

import static java.util.stream.Collectors.toMap;

import io.quorate.proxy.discovery.SearchTerm;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * How many nodes lie behind each neighbour, by topic and by hops. Around a cycle a count comes back
 * as its own echo, which the horizon ends. The index only orders a search, so no error in it loses
 * a result.
 */
final class RoutingIndex {
  static final int HORIZON = 5;
  static final int MOST_TOPICS = 4_000;
  static final long MOST_COUNTED = 1_000_000_000;
  private static final double FAN_OUT = 4;

  /** For each topic, the counts at exactly one hop, two hops, and so on. */
  record Row(Map<String, List<Long>> counts) {}

  private final Map<String, Row> rows = new ConcurrentHashMap<>();

  void put(String neighbour, Row row) {
    rows.put(neighbour, row);
  }

  void keepOnly(Collection<String> neighbours) {
    rows.keySet().retainAll(neighbours);
  }

  /**
   * Returns what a neighbour is to know: this group's own counts at one hop, and the other
   * neighbours' one hop further. Past the bound, the farthest topics go.
   */
  Row rowFor(String neighbour, Map<String, Long> own) {
    Map<String, long[]> sums = new TreeMap<>();
    own.forEach(
        (topic, count) -> sums.computeIfAbsent(topic, unused -> new long[HORIZON])[0] = count);
    rows.forEach(
        (other, row) -> {
          if (!other.equals(neighbour)) {
            row.counts()
                .forEach(
                    (topic, counts) -> {
                      for (int hop = 1; hop < HORIZON; hop++) {
                        sums.computeIfAbsent(topic, unused -> new long[HORIZON])[hop] +=
                            counts.get(hop - 1);
                      }
                    });
          }
        });
    return new Row(
        sums.entrySet().stream()
            .filter(topic -> nearest(topic.getValue()) < HORIZON)
            .sorted(Comparator.comparingInt(topic -> nearest(topic.getValue())))
            .limit(MOST_TOPICS)
            .collect(
                toMap(
                    Map.Entry::getKey,
                    topic ->
                        LongStream.of(topic.getValue())
                            .map(count -> Math.min(count, MOST_COUNTED))
                            .boxed()
                            .toList())));
  }

  /** A node that meets every condition is counted under each, so the least count bounds theirs. */
  double goodness(String neighbour, List<SearchTerm> terms) {
    Map<String, List<Long>> counts = rows.getOrDefault(neighbour, new Row(Map.of())).counts();
    return IntStream.range(0, HORIZON)
        .mapToDouble(
            hop ->
                terms.stream()
                        .map(term -> counts.get(term.topic()))
                        .mapToLong(byHops -> byHops == null ? 0 : byHops.get(hop))
                        .min()
                        .orElse(0)
                    / Math.pow(FAN_OUT, hop))
        .sum();
  }

  private static int nearest(long[] counts) {
    return IntStream.range(0, HORIZON).filter(hop -> counts[hop] > 0).findFirst().orElse(HORIZON);
  }
}
