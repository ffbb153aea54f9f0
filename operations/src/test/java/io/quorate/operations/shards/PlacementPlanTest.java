package io.quorate.operations.shards;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class PlacementPlanTest {
  private static final Map<List<String>, Long> PAIRS =
      new TreeMap<>(Map.of("a", "b", "c", "d"))
          .entrySet().stream()
              .collect(
                  toMap(
                      pair -> List.of(pair.getKey(), pair.getValue()),
                      pair -> 100L,
                      Long::sum,
                      LinkedHashMap::new));

  @Test
  void bringsTogetherWhatIsUsedTogetherWithFewMoves() {
    PlacementPlan plan = PlacementPlan.of(PAIRS, Map.of("a", 2, "b", 2, "c", 1, "d", 2), 2);
    assertThat(plan.moves()).isEqualTo(Map.of("d", 1));
    assertThat(List.of(plan.now().local(), plan.planned().local(), plan.gain()))
        .containsExactly(0.5, 1.0, 3.0);
  }

  @Test
  void leavesAGoodPlacementAlone() {
    assertThat(PlacementPlan.of(PAIRS, Map.of("a", 2, "b", 2, "c", 1, "d", 1), 2).moves())
        .isEmpty();
    assertThat(PlacementPlan.of(Map.of(), Map.of(), 3).gain()).isEqualTo(1);
  }
}
