package io.quorate.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Measures several sides in turns, since this kind of machine changes its speed within minutes. A
 * ratio is of two figures from one round, and the result is the median of the rounds' ratios.
 */
final class Pairs {
  private static final int ROUNDS = Integer.getInteger("pairs", 3);

  /** Something to measure. It gives figures by their names. */
  record Side(String name, Supplier<Map<String, Double>> measure) {}

  private final Map<String, List<Double>> figures = new HashMap<>();

  /** Runs the sides. Afterwards a figure's name is its side's, a space, and its own. */
  Pairs(Side... sides) {
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < sides.length; i++) {
        Side side = sides[round % 2 == 0 ? i : sides.length - 1 - i];
        Map<String, Double> measured = new TreeMap<>(side.measure().get());
        measured.replaceAll((name, figure) -> Math.rint(10 * figure) / 10);
        Table.note("%s: %s", side.name(), measured);
        measured.forEach(
            (name, figure) ->
                figures
                    .computeIfAbsent(side.name() + " " + name, unused -> new ArrayList<>())
                    .add(figure));
      }
    }
  }

  void row(String work, String ours, String baseline, String unit) {
    double[] ratios =
        IntStream.range(0, ROUNDS)
            .mapToDouble(round -> of(ours)[round] / of(baseline)[round])
            .sorted()
            .toArray();
    Table.line(
        "%-52s %,9.0f against %,9.0f %-5s ratio %5.2f (%.2f to %.2f)",
        work,
        median(ours),
        median(baseline),
        unit,
        Table.median(ratios),
        ratios[0],
        ratios[ROUNDS - 1]);
  }

  double median(String name) {
    return Table.median(of(name));
  }

  double most(String name) {
    return Arrays.stream(of(name)).max().orElseThrow();
  }

  private double[] of(String name) {
    return requireNonNull(figures.get(name), name).stream()
        .mapToDouble(Double::doubleValue)
        .toArray();
  }
}
