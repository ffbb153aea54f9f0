package io.quorate.machine.partition;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A graph's vertices in parts, improved in the manner of Fiduccia and Mattheyses: moves may lose
 * for a while, and the best state is kept.
 */
final class Split {
  static final Comparator<Split> BEST_FIRST =
      Comparator.<Split>comparingLong(split -> split.overload)
          .thenComparingLong(split -> split.cut);

  private static final int MOST_PASSES = 8;

  /** A pass ends after this many moves without a better state. */
  private static final int PATIENCE = 200;

  /**
   * A vertex with more nets is looked at again only when its turn comes, and not at each move
   * beside it.
   */
  private static final int HUB_NETS = 200;

  private record Move(int vertex, int to, long gain, int luck) implements Comparable<Move> {
    @Override
    public int compareTo(Move other) {
      return gain != other.gain
          ? Long.compare(other.gain, gain)
          : Integer.compare(luck, other.luck);
    }
  }

  final int[] partOf;
  private final Hypergraph graph;
  private final long capacity;
  private final long[] loads;
  private final long[] gains;
  private long cut;
  private long overload;

  Split(Hypergraph graph, int parts, long capacity, int[] partOf) {
    this.graph = graph;
    this.capacity = capacity;
    this.partOf = partOf;
    loads = new long[parts];
    gains = new long[parts];
    IntStream.range(0, graph.size())
        .forEach(vertex -> loads[partOf[vertex]] += graph.loads[vertex]);
    overload = LongStream.of(loads).map(this::excess).sum();
    cut = graph.cut(partOf);
  }

  static int[] shuffled(int size, Random random) {
    int[] order = new int[size];
    for (int i = 0; i < size; i++) {
      int other = random.nextInt(i + 1);
      order[i] = order[other];
      order[other] = i;
    }
    return order;
  }

  Split refined(Random random) {
    int passes = 0;
    while (passes < MOST_PASSES && credentials(shuffled(graph.size(), random))) {
      passes++;
    }
    return this;
  }

  /**
   * Moves each vertex at most once, the best move first, and returns whether that gained anything.
   */
  private boolean credentials(int[] luck) {
    Queue<Move> queue = new PriorityQueue<>();
    boolean[] moved = new boolean[graph.size()];
    IntConsumer consider = vertex -> bestMove(vertex, luck[vertex]).ifPresent(queue::add);
    IntStream.range(0, graph.size()).forEach(consider);
    Deque<Move> back = new ArrayDeque<>();
    long leastOverload = overload;
    long leastCut = cut;
    boolean gained = false;
    while (!queue.isEmpty() && back.size() < PATIENCE) {
      Move queued = queue.remove();
      int vertex = queued.vertex();
      Move move = moved[vertex] ? null : bestMove(vertex, luck[vertex]).orElse(null);
      if (move == null) {
        continue;
      } else if (move.gain() < queued.gain()) {
        queue.add(move);
        continue;
      }
      moved[vertex] = true;
      back.push(new Move(vertex, partOf[vertex], -move.gain(), 0));
      apply(move);
      if (overload < leastOverload || (overload == leastOverload && cut < leastCut)) {
        leastOverload = overload;
        leastCut = cut;
        gained = true;
        back.clear();
      }
      for (int net : graph.netsOf[vertex]) {
        for (int other : graph.pins[net]) {
          if (!moved[other] && graph.netsOf[other].length <= HUB_NETS) {
            consider.accept(other);
          }
        }
      }
    }
    back.forEach(this::apply);
    return gained;
  }

  /**
   * Returns a vertex's best move that adds no overload. One inside its part has none, unless that
   * part is too full.
   */
  private Optional<Move> bestMove(int vertex, int luck) {
    int from = partOf[vertex];
    Arrays.fill(gains, 0);
    long loss = 0;
    boolean free = loads[from] > capacity || graph.netsOf[vertex].length == 0;
    for (int net : graph.netsOf[vertex]) {
      int rest = partOfOthers(net, vertex);
      if (rest == from) {
        loss += graph.weights[net];
      } else {
        free = true;
        if (rest >= 0) {
          gains[rest] += graph.weights[net];
        }
      }
    }
    long load = graph.loads[vertex];
    int to = -1;
    for (int part = 0; free && part < loads.length; part++) {
      long added = excess(loads[part] + load) - excess(loads[part]);
      if (part != from
          && (added == 0 || added < excess(loads[from]) - excess(loads[from] - load))
          && (to < 0
              || gains[part] > gains[to]
              || (gains[part] == gains[to] && loads[part] < loads[to]))) {
        to = part;
      }
    }
    return to < 0 ? Optional.empty() : Optional.of(new Move(vertex, to, gains[to] - loss, luck));
  }

  /** Returns the part that holds all of a net's other vertices, or -1. */
  private int partOfOthers(int net, int vertex) {
    int part = -1;
    for (int other : graph.pins[net]) {
      if (other != vertex) {
        if (part >= 0 && partOf[other] != part) {
          return -1;
        }
        part = partOf[other];
      }
    }
    return part;
  }

  private void apply(Move move) {
    shift(partOf[move.vertex()], -graph.loads[move.vertex()]);
    shift(move.to(), graph.loads[move.vertex()]);
    partOf[move.vertex()] = move.to();
    cut -= move.gain();
  }

  private void shift(int part, long load) {
    overload += excess(loads[part] + load) - excess(loads[part]);
    loads[part] += load;
  }

  private long excess(long load) {
    return Math.max(0, load - capacity);
  }
}
