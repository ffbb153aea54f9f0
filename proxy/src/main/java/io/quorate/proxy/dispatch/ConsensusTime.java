package io.quorate.proxy.dispatch;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How long a quorum takes to answer, when each follower's delay is Poisson in whole milliseconds.
 * After the Raft-S paper.
 */
public final class ConsensusTime {
  static final int MOST_MILLIS = 10_000;

  /** The chance that the quorum is there by each millisecond. */
  private final double[] by;

  public ConsensusTime(List<Double> meanDelays, int quorum) {
    Limits.check("The shard", meanDelays.size(), "followers", 100);
    if (quorum < 1 || quorum > meanDelays.size()) {
      throw new InputException(
          "The quorum is from 1 to the number of delays (%d), not %d.", meanDelays.size(), quorum);
    }
    if (!meanDelays.stream().allMatch(mean -> mean >= 0.1 && mean <= MOST_MILLIS)) {
      throw new InputException("A delay is from 0.1 to %,d milliseconds.", MOST_MILLIS);
    }
    double slowest = Collections.max(meanDelays);
    by = new double[(int) (slowest + 10 * Math.sqrt(slowest)) + 20];
    List<double[]> followers =
        meanDelays.stream().map(mean -> answeredBy(mean, by.length)).toList();
    Arrays.setAll(
        by,
        millis -> {
          // The chance of exactly each number of answers short of the quorum, taking in one
          // follower at a time.
          double[] exactly = new double[quorum];
          exactly[0] = 1;
          for (double[] follower : followers) {
            for (int count = quorum - 1; count >= 0; count--) {
              exactly[count] =
                  exactly[count] * (1 - follower[millis])
                      + (count == 0 ? 0 : exactly[count - 1] * follower[millis]);
            }
          }
          return 1 - DoubleStream.of(exactly).sum();
        });
  }

  /** Returns the chance that it takes no longer than this. */
  public double within(int millis) {
    return millis < 0 ? 0 : by[Math.min(millis, by.length - 1)];
  }

  public double mean() {
    return expected(millis -> millis);
  }

  public double deviation() {
    double mean = mean();
    return Math.sqrt(expected(millis -> (millis - mean) * (millis - mean)));
  }

  /** Returns the least time that has at least this chance. */
  public int quantile(double chance) {
    return IntStream.range(0, by.length)
        .filter(millis -> by[millis] >= chance)
        .findFirst()
        .orElse(by.length);
  }

  private double expected(IntToDoubleFunction value) {
    return IntStream.range(0, by.length)
        .mapToDouble(millis -> value.applyAsDouble(millis) * (within(millis) - within(millis - 1)))
        .sum();
  }

  /** By logarithms, as the first terms of a long delay are too small for a double. */
  private static double[] answeredBy(double mean, int length) {
    double[] sums = new double[length];
    double logTerm = -mean;
    for (int millis = 0; millis < length; millis++) {
      sums[millis] = (millis == 0 ? 0 : sums[millis - 1]) + Math.exp(logTerm);
      logTerm += Math.log(mean / (millis + 1));
    }
    return sums;
  }
}
