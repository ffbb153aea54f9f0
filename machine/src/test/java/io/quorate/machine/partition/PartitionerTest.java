package io.quorate.machine.partition;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionerTest {
  /** Teams of 50 keys, numbered apart, in which one pair in twenty leaves its team. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 16})
  void findsTeamsAndBalancesTheirLoad(int parts) {
    int teams = 96;
    Random random = new Random(parts);
    var builder = new Hypergraph.Builder();
    for (int i = 0; i < 30_000; i++) {
      int one = random.nextInt(teams * 50);
      int other =
          i % 20 == 0 ? random.nextInt(teams * 50) : one % teams + teams * random.nextInt(50);
      builder.load(one, 1);
      builder.load(other, 1);
      if (one != other) {
        builder.net(new int[] {one, other}, 1);
      }
    }
    Hypergraph graph = builder.build();
    int[] partOf = Partitioner.partition(graph, parts);

    assertThat(graph.cut(partOf))
        .isLessThanOrEqualTo(
            graph.cut(IntStream.range(0, graph.size()).map(key -> key % teams % parts).toArray()));
    assertThat(graph.imbalance(partOf, parts)).isLessThanOrEqualTo(Partitioner.TOLERANCE);
    assertThat(Partitioner.partition(graph, parts)).isEqualTo(partOf);
  }

  @Test
  void aKeyThatOutweighsAllOthersHasItsPartToItself() {
    Usage<String> usage = new Usage<>(100);
    usage.add(List.of("hot"), 1_000);
    List.of("a", "b", "c").forEach(key -> usage.add(List.of(key), 1));
    Map<String, Integer> parts = usage.partition(2);
    assertThat(parts.values()).containsOnlyOnce(parts.get("hot"));
  }

  @Test
  void fewerKeysThanPartsAreNoError() {
    Usage<String> usage = new Usage<>(100);
    assertThat(usage.partition(4)).isEmpty();
    usage.add(List.of("a", "a"), 1);
    assertThat(usage.partition(4)).containsOnlyKeys("a");
  }

  @Test
  void keepsTheHeaviestGroupsThatFit() {
    Usage<Integer> usage = new Usage<>(4);
    IntStream.range(0, 100).forEach(i -> usage.add(List.of(i, -i - 1), 1 + i));
    assertThat(usage.partition(2)).containsOnlyKeys(99, -100, 98, -99);
  }

  @Test
  void followsAShiftOnceItOutweighsThePast() {
    Usage<String> usage = new Usage<>(100);
    usage.add(List.of("a", "b"), 100);
    usage.add(List.of("c", "d"), 100);
    List<Boolean> followed = new ArrayList<>();
    for (int period = 0; period < 3; period++) {
      usage.age();
      usage.add(List.of("a", "c"), 10);
      usage.add(List.of("b", "d"), 10);
      Map<String, Integer> parts = usage.partition(2);
      followed.add(parts.get("a").equals(parts.get("c")));
    }
    assertThat(followed).containsExactly(false, false, true);
  }
}
