package io.quorate.bench;

import io.quorate.machine.PartitionLearner;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Gives the same blocks to a node with two lanes and to one with one. Both check signatures and
 * hash on all cores.
 */
public final class LaneRows {

  /** The first half is not counted, as the JIT compiler then takes a core. */
  private static final Duration SPAN = Duration.ofSeconds(24);

  private static final int CHECKPOINT = 10;

  private LaneRows() {}

  /** Takes an empty folder. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    Random random = new Random(1);
    List<Command> setUp =
        List.of(
            Command.of(
                    new Statement.Deploy(
                        "primes",
                        Bytes.of(
                            Files.readAllBytes(Path.of("examples/functions/primes/primes.wasm")))),
                    Language.statement("count=0"))
                .withFuel(5_000_000));
    compare(
        folder,
        "Heavy functions on separate keys",
        1.6,
        setUp,
        32,
        2_000_000,
        i -> "k/" + i + "=primes(\"250000\")");
    compare(
        folder,
        "Factorials on separate keys",
        1.6,
        setUp,
        200,
        300_000,
        i -> "k/" + i + "=factorial(\"1400\")");
    compare(
        folder,
        "Cheap puts",
        0.95,
        setUp,
        2_000,
        10_000,
        i -> "k/" + random.nextInt(100_000) + "=text");
    compare(
        folder,
        "A few cheap puts",
        0.95,
        setUp,
        20,
        10_000,
        i -> "k/" + random.nextInt(100_000) + "=text");
    compare(folder, "Increments of one key", 0.95, setUp, 2_000, 10_000, i -> "increment(count)");
    compare(
        folder,
        "Heavy functions on one key",
        0.95,
        setUp,
        32,
        2_000_000,
        i -> "k=primes(\"250000\")");
  }

  private static void compare(
      Path folder,
      String work,
      double target,
      List<Command> setUp,
      int commands,
      long fuel,
      IntFunction<String> statement) {
    try (LoneNode two =
            new LoneNode(
                folder.resolve("two"), new PartitionLearner(2, CHECKPOINT, Runnable::run), false);
        LoneNode one =
            new LoneNode(
                folder.resolve("one"), new PartitionLearner(1, CHECKPOINT, Runnable::run), false)) {
      two.run(setUp);
      one.run(setUp);
      double[] rates =
          LoneNode.race(
              List.of(two, one),
              SPAN,
              () ->
                  IntStream.range(0, commands)
                      .mapToObj(
                          i -> Command.of(Language.statement(statement.apply(i))).withFuel(fuel))
                      .toList());
      Table.atLeast(work + "; one lane", rates[0], rates[1], "/s", target);
    }
  }
}
