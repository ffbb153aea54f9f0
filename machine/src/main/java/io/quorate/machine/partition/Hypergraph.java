package io.quorate.machine.partition;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Vertices with loads, and weighted nets of two or more of them. A net is a kind of request, so the
 * weight of the nets that a partition cuts is the number of requests that cross a border.
 */
public final class Hypergraph {
  final long[] loads;
  final int[][] pins;
  final long[] weights;
  final int[][] netsOf;

  private Hypergraph(long[] loads, int[][] pins, long[] weights) {
    this.loads = loads;
    this.pins = pins;
    this.weights = weights;
    int[] degrees = new int[loads.length];
    Stream.of(pins).flatMapToInt(IntStream::of).forEach(vertex -> degrees[vertex]++);
    netsOf = IntStream.of(degrees).mapToObj(int[]::new).toArray(int[][]::new);
    for (int net = 0; net < pins.length; net++) {
      for (int vertex : pins[net]) {
        netsOf[vertex][--degrees[vertex]] = net;
      }
    }
  }

  public int size() {
    return loads.length;
  }

  long load() {
    return LongStream.of(loads).sum();
  }

  /** Returns the weight of the nets that lie in more than one part. */
  public long cut(int[] partOf) {
    return IntStream.range(0, pins.length)
        .filter(
            net ->
                IntStream.of(pins[net]).anyMatch(vertex -> partOf[vertex] != partOf[pins[net][0]]))
        .mapToLong(net -> weights[net])
        .sum();
  }

  /** Returns the heaviest part's load over the mean. */
  public double imbalance(int[] partOf, int parts) {
    long[] sums = new long[parts];
    IntStream.range(0, size()).forEach(vertex -> sums[partOf[vertex]] += loads[vertex]);
    return (double) LongStream.of(sums).max().orElseThrow() * parts / load();
  }

  /** Returns the graph in which each vertex has become the one given for it. */
  Hypergraph contracted(int[] into) {
    Builder coarse = new Builder();
    IntStream.range(0, size()).forEach(vertex -> coarse.load(into[vertex], loads[vertex]));
    for (int net = 0; net < pins.length; net++) {
      int[] members = pins[net].clone();
      Arrays.setAll(members, i -> into[members[i]]);
      coarse.net(members, weights[net]);
    }
    return coarse.build();
  }

  /** Gathers a graph whose vertices are numbered from 0. Nets with the same members become one. */
  public static final class Builder {
    private final Map<IntBuffer, Long> nets = new LinkedHashMap<>();
    private long[] loads = new long[16];
    private int size;

    public void load(int vertex, long more) {
      size = Math.max(size, vertex + 1);
      loads = size > loads.length ? Arrays.copyOf(loads, 2 * size) : loads;
      loads[vertex] += more;
    }

    public void net(int[] members, long weight) {
      int[] sorted = members.clone();
      Arrays.sort(sorted);
      int distinct = 0;
      for (int vertex : sorted) {
        if (distinct == 0 || sorted[distinct - 1] != vertex) {
          sorted[distinct++] = vertex;
        }
      }
      if (distinct > 1) {
        nets.merge(IntBuffer.wrap(Arrays.copyOf(sorted, distinct)), weight, Long::sum);
      }
    }

    public Hypergraph build() {
      return new Hypergraph(
          Arrays.copyOf(loads, size),
          nets.keySet().stream().map(IntBuffer::array).toArray(int[][]::new),
          nets.values().stream().mapToLong(Long::longValue).toArray());
    }
  }
}
