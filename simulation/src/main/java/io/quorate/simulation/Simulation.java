package io.quorate.simulation;

import io.quorate.protocol.Printable;
import io.quorate.simulation.runtime.Trace;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Runs rounds until enough faults have been injected. The first has the given seed, and each later
 * one the next, so a round that fails can be run alone.
 */
public final class Simulation {
  public static final int FAULTS_PER_ROUND = 100;

  private Simulation() {}

  /**
   * Takes the properties {@code seed}, {@code faults} and {@code logs}. It ends with the exit code
   * 1 if a check fails.
   */
  public static void main(String[] arguments) {
    long seed = number("seed", new SecureRandom().nextInt(1_000_000_000), 0);
    System.out.println("SEED: " + seed);
    try {
      run(
          seed,
          number("faults", 1_000, 1),
          Path.of(System.getProperty("logs", "simulation/target/logs")));
    } catch (AssertionError broken) {
      broken.printStackTrace();
      System.out.println("BAD : " + broken.getMessage());
      System.exit(1);
    }
  }

  private static void run(long first, long faults, Path logs) {
    long began = System.nanoTime();
    Trace trace = new Trace();
    SortedMap<String, Long> injected = new TreeMap<>();
    Duration simulated = Duration.ZERO;
    long answers = 0;
    long total = 0;
    long seed = first;
    for (; total < faults; seed++) {
      Round.Result round =
          Round.run(
              seed,
              (int) Math.min(FAULTS_PER_ROUND, faults - total),
              logs.resolve(Long.toString(first)));
      round.injected().forEach((kind, count) -> injected.merge(kind, count, Long::sum));
      trace.add(round.trace().toString());
      simulated = simulated.plus(round.simulated());
      answers += round.answers();
      total += round.faults();
    }
    double seconds = (System.nanoTime() - began) / 1e9;
    injected.forEach(
        (kind, count) ->
            System.out.println(
                "  " + kind.toLowerCase(Locale.ROOT).replace('_', ' ') + ": " + count));
    System.out.printf(
        Locale.ROOT,
        "ROUNDS: %d%nANSWERS: %d%nSPEED: %.0f times real time (%d s in %.1f s)%nFAULTS: %d%nTRACE:"
            + " %s%n",
        seed - first,
        answers,
        simulated.toMillis() / 1e3 / seconds,
        simulated.toSeconds(),
        seconds,
        total,
        trace.finish());
  }

  private static long number(String name, long usual, long least) {
    String text = System.getProperty(name, Long.toString(usual));
    if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < least) {
      System.err.println(
          "-D"
              + name
              + " takes a whole number from "
              + least
              + " up, not "
              + Printable.brief(text)
              + ".");
      System.exit(2);
    }
    return Long.parseLong(text);
  }
}
