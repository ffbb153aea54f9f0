package io.quorate.bench;

import static java.util.stream.Collectors.joining;

import io.quorate.machine.partition.Hypergraph;
import io.quorate.machine.partition.Partitioner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Partitions generated graphs of 100,000 keys beside gpmetis, at the same tolerance. */
public final class MetisRows {
  private static final int KEYS = 100_000;
  private static final int PAIRS = 400_000;

  private MetisRows() {}

  /** Takes an empty folder. */
  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]).resolve("graph");
    Random random = new Random(1);
    compare(
        "Teams of 100, a tenth of pairs across",
        file,
        random,
        key ->
            random.nextInt(10) == 0 ? random.nextInt(KEYS) : key / 100 * 100 + random.nextInt(100));
    compare(
        "Near neighbours on a plane",
        file,
        random,
        key -> Math.floorMod(key + random.nextInt(5) - 2 + 316 * (random.nextInt(5) - 2), KEYS));
  }

  private static void compare(String name, Path file, Random random, IntUnaryOperator partner)
      throws IOException {
    List<Map<Integer, Integer>> edges =
        Stream.<Map<Integer, Integer>>generate(TreeMap::new).limit(KEYS).toList();
    List<Integer> numbers = new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());
    Collections.shuffle(numbers, random);
    var builder = new Hypergraph.Builder();
    for (int key : random.ints(PAIRS, 0, KEYS).toArray()) {
      int one = numbers.get(key);
      int other = numbers.get(partner.applyAsInt(key));
      if (one != other) {
        builder.net(new int[] {one, other}, 1);
        edges.get(one).merge(other, 1, Integer::sum);
        edges.get(other).merge(one, 1, Integer::sum);
      }
    }
    List<String> lines =
        new ArrayList<>(
            List.of(KEYS + " " + edges.stream().mapToInt(Map::size).sum() / 2 + " 011"));
    for (int key = 0; key < KEYS; key++) {
      int load = 1 + edges.get(key).values().stream().mapToInt(Integer::intValue).sum();
      builder.load(key, load);
      lines.add(
          load
              + edges.get(key).entrySet().stream()
                  .map(edge -> " " + (edge.getKey() + 1) + " " + edge.getValue())
                  .collect(joining()));
    }
    Files.write(file, lines);
    Hypergraph graph = builder.build();
    for (int parts : List.of(4, 16)) {
      long began = System.nanoTime();
      int[] ours = Partitioner.partition(graph, parts);
      long between = System.nanoTime();
      Programs.run(
          Map.of(),
          "gpmetis",
          "-ufactor=" + Math.round(1_000 * (Partitioner.TOLERANCE - 1)),
          file,
          parts);
      long ended = System.nanoTime();
      int[] theirs =
          Files.readAllLines(Path.of(file + ".part." + parts)).stream()
              .mapToInt(Integer::parseInt)
              .toArray();
      Table.note(
          "%s, %d parts: cut %,d against gpmetis's %,d, ratio %.2f; load %.3f against %.3f; %.1f s"
              + " against %.1f s",
          name,
          parts,
          graph.cut(ours),
          graph.cut(theirs),
          (double) graph.cut(ours) / graph.cut(theirs),
          graph.imbalance(ours, parts),
          graph.imbalance(theirs, parts),
          (between - began) / 1e9,
          (ended - between) / 1e9);
    }
  }
}
