package io.quorate.machine.partition;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Splits a graph into parts of nearly equal load, cutting little. It joins closely tied vertices
 * level by level, splits the small graph that is left, and refines the split at each level on the
 * way back. The same graph always gives the same parts.
 */
public final class Partitioner {
  /**
   * The most load that a part may have, over the mean, unless single vertices are too heavy for
   * that.
   */
  public static final double TOLERANCE = 1.05;

  private static final int COARSEST_PER_PART = 8;

  /**
   * A small graph is tried many times over, until about this many vertices and nets have been
   * through.
   */
  private static final int EFFORT = 100_000;

  private static final int MOST_TRIES = 200;
  private static final int FIRST_SPLITS = 8;

  private final int parts;
  private final long capacity;

  // Its sequence is fixed by Java's specification.
  private final Random random = new Random(0);

  private Partitioner(Hypergraph graph, int parts) {
    this.parts = parts;
    this.capacity =
        Math.max((long) (TOLERANCE * graph.load() / parts), (graph.load() + parts - 1) / parts);
  }

  /** Returns the part of each vertex. */
  public static int[] partition(Hypergraph graph, int parts) {
    if (parts == 1 || graph.size() == 0) {
      return new int[graph.size()];
    }
    Partitioner partitioner = new Partitioner(graph, parts);
    int tries = graph.pins.length == 0 ? 1 : EFFORT / (graph.size() + graph.pins.length);
    return best(Math.max(1, Math.min(MOST_TRIES, tries)), () -> partitioner.split(graph)).partOf;
  }

  private static Split best(int tries, Supplier<Split> next) {
    return Stream.generate(next).limit(tries).min(Split.BEST_FIRST).orElseThrow();
  }

  /** Recurses once a level, and each level is a tenth smaller at least. */
  private Split split(Hypergraph graph) {
    if (graph.pins.length == 0) {
      return grown(graph);
    }
    int[] into = graph.size() > COARSEST_PER_PART * parts ? cluster(graph) : null;
    if (into == null || IntStream.of(into).max().orElseThrow() >= graph.size() * 0.9) {
      return best(
          graph.size() > EFFORT / 100 ? 1 : FIRST_SPLITS, () -> grown(graph).refined(random));
    }
    int[] coarse = split(graph.contracted(into)).partOf;
    return new Split(
            graph, parts, capacity, IntStream.of(into).map(vertex -> coarse[vertex]).toArray())
        .refined(random);
  }

  /**
   * Lets each vertex join the cluster that it is most tied to for its load, and numbers the
   * clusters.
   */
  private int[] cluster(Hypergraph graph) {
    int[] leader = IntStream.range(0, graph.size()).toArray();
    long[] loads = graph.loads.clone();
    boolean[] joined = new boolean[graph.size()];
    double[] ties = new double[graph.size()];
    int[] tied = new int[graph.size()];
    int left = graph.size();
    for (int vertex : Split.shuffled(graph.size(), random)) {
      if (joined[vertex] || left <= graph.size() / 2) {
        continue;
      }
      int count = 0;
      for (int net : graph.netsOf[vertex]) {
        for (int other : graph.pins[net]) {
          if (other != vertex) {
            if (ties[leader[other]] == 0) {
              tied[count++] = leader[other];
            }
            ties[leader[other]] += Math.max(1, graph.weights[net]) / (graph.pins[net].length - 1.0);
          }
        }
      }
      int chosen = vertex;
      double strongest = 0;
      for (int i = 0; i < count; i++) {
        double strength = ties[tied[i]] / Math.sqrt((double) Math.max(1, loads[tied[i]]));
        if (strength > strongest
            && loads[tied[i]] + loads[vertex] <= capacity / (COARSEST_PER_PART / 2)) {
          chosen = tied[i];
          strongest = strength;
        }
        ties[tied[i]] = 0;
      }
      if (chosen != vertex) {
        leader[vertex] = chosen;
        loads[chosen] += loads[vertex];
        joined[chosen] = true;
        left--;
      }
    }
    int[] numbers = new int[graph.size()];
    int next = 0;
    for (int vertex = 0; vertex < graph.size(); vertex++) {
      numbers[vertex] = leader[vertex] == vertex ? next++ : -1;
    }
    return IntStream.of(leader).map(vertex -> numbers[vertex]).toArray();
  }

  /**
   * Places heavy vertices first, each with those it is most tied to if there is room, or else in
   * the lightest part.
   */
  private Split grown(Hypergraph graph) {
    double[] order =
        LongStream.of(graph.loads).mapToDouble(load -> -load * (1 + random.nextDouble())).toArray();
    int[] partOf = new int[graph.size()];
    Arrays.fill(partOf, -1);
    long[] loads = new long[parts];
    int placed = 0;
    for (int vertex :
        IntStream.range(0, graph.size())
            .boxed()
            .sorted(Comparator.comparingDouble(v -> order[v]))
            .toList()) {
      long[] ties = new long[parts];
      for (int net : graph.netsOf[vertex]) {
        for (int other : graph.pins[net]) {
          if (partOf[other] >= 0
              && placed >= parts
              && loads[partOf[other]] + graph.loads[vertex] <= capacity) {
            ties[partOf[other]] += graph.weights[net];
          }
        }
      }
      int chosen = 0;
      for (int part = 1; part < parts; part++) {
        if (ties[part] > ties[chosen]
            || (ties[part] == ties[chosen] && loads[part] < loads[chosen])) {
          chosen = part;
        }
      }
      partOf[vertex] = chosen;
      loads[chosen] += graph.loads[vertex];
      placed++;
    }
    return new Split(graph, parts, capacity, partOf);
  }
}
