package io.quorate.simulation;

import io.quorate.node.Retention;
import io.quorate.operations.cluster.Layout;
import io.quorate.simulation.faults.Fault;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * What one round is made of. Each seed leaves some kinds of fault out, since a run with all of them
 * seldom gets far enough to meet a deep bug.
 *
 * @param faultPause the mean time between two faults
 * @param clientPause the mean time between two of a client's operations
 * @param dispute how many validators of one chain compute a false state at the end, if any do
 * @param upgrade whether the cluster begins on rules 1 and older releases, and is upgraded amid the
 *     faults
 */
record Scenario(
    Layout layout,
    Duration latency,
    int clients,
    Duration timeout,
    List<Fault> faults,
    Duration faultPause,
    Duration clientPause,
    int dispute,
    boolean upgrade) {
  private static final int KEPT_HEIGHTS = 40;

  static Scenario of(RandomGenerator random) {
    int shards = List.of(1, 1, 2, 2, 3).get(random.nextInt(5));
    int nodes = shards == 3 ? 1 : 4;
    List<Fault> faults =
        Stream.of(Fault.values())
            .filter(fault -> fault == Fault.NODE_CRASH || random.nextInt(4) > 0)
            .toList();
    return new Scenario(
        new Layout(
            nodes,
            Layout.DEFAULT.basePort(),
            false,
            true,
            random.nextInt(3) == 0 ? KEPT_HEIGHTS : Retention.ALL,
            shards,
            false),
        Duration.ofMillis(random.nextInt(10, 60)),
        random.nextInt(2, 5),
        Duration.ofSeconds(random.nextInt(4, 13)),
        faults,
        Duration.ofMillis(random.nextInt(1_000, 3_500)),
        Duration.ofMillis(random.nextInt(2_000, 8_000)),
        nodes == 4 ? random.nextInt(4) : 0,
        random.nextInt(3) == 0);
  }
}
