package io.quorate.bench;

import static java.util.stream.Collectors.toMap;

import io.quorate.cli.load.Workloads;
import io.quorate.machine.PartitionLearner;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

/** Repeats the experiments of the DYPART paper on four lanes, and then shifts the workload. */
public final class JeanRows {
  private static final int PARTS = 4;
  private static final int CHECKPOINT = 20;

  /** A race counts its later half, by which time even one of few blocks must have its map. */
  private static final int RACE_CHECKPOINT = 5;

  private final Path folder;
  private final Scenes scenes;
  private final Random random = new Random(1);

  private JeanRows(Path folder, Scenes scenes) {
    this.folder = folder;
    this.scenes = scenes;
  }

  /** Takes an empty folder and jean.dat. */
  public static void main(String[] arguments) throws IOException {
    JeanRows rows = new JeanRows(Path.of(arguments[0]), Scenes.read(Path.of(arguments[1])));
    rows.learn();
    rows.race("500-byte values", 600, name -> put(name, 500), false);
    rows.race("4 kB values", 200, name -> put(name, 4_000), false);
    rows.race("500-byte values, lanes forced", 600, name -> put(name, 500), true);
    rows.race("4 kB values, lanes forced", 200, name -> put(name, 4_000), true);
    rows.race(
        "computed values", 80, name -> Language.statement(name + "=factorial(\"1400\")"), false);
  }

  /** The node sees requests drawn at random, and its map is scored on the whole list. */
  private void learn() {
    Table.note(
        "%d requests. Modulo: %.1f%% in one partition, heaviest load %.3f of the mean",
        scenes.requests().size(),
        scenes.share(name -> scenes.modulo(name, PARTS)),
        scenes.imbalance(name -> scenes.modulo(name, PARTS), PARTS));
    List<String> shuffled = new ArrayList<>(scenes.characters());
    Collections.shuffle(shuffled, random);
    UnaryOperator<String> shifted =
        name -> shuffled.contains(name) ? shuffled.get(scenes.characters().indexOf(name)) : name;
    PartitionLearner learner = new PartitionLearner(PARTS, CHECKPOINT, Runnable::run);
    try (LoneNode node = new LoneNode(folder.resolve("learning"), learner, false)) {
      for (UnaryOperator<String> keyOf : List.of(UnaryOperator.<String>identity(), shifted)) {
        ToIntFunction<String> partOf =
            name -> learner.partOf(KeyPath.parse(keyOf.apply(name)).key());
        Table.note(
            "%s",
            keyOf.equals(shifted)
                ? "The characters now swap keys at random:"
                : "From no knowledge:");
        for (int checkpoint = 0; checkpoint <= 6; checkpoint++) {
          for (int i = 0; i < CHECKPOINT && checkpoint > 0; i++) {
            node.run(block(1_000, name -> put(keyOf.apply(name), 8)));
          }
          Table.note(
              "  after %d checkpoint(s): %.1f%%, load %.3f",
              checkpoint, scenes.share(partOf), scenes.imbalance(partOf, PARTS));
        }
        Table.atLeast("Requests in one partition; the target", scenes.share(partOf), 65, "%", 1);
        Table.atMost(
            "The heaviest load; the mean", 100 * scenes.imbalance(partOf, PARTS), 100, "%", 1.1);
      }
    }
  }

  private void race(String work, int commands, Function<String, Statement> write, boolean eager) {
    Map<KeyPath, Integer> modulo =
        scenes.requests().stream()
            .flatMap(List::stream)
            .distinct()
            .collect(toMap(KeyPath::parse, name -> scenes.modulo(name, PARTS)));
    try (LoneNode learned =
            new LoneNode(
                folder.resolve("learned"),
                new PartitionLearner(PARTS, RACE_CHECKPOINT, Runnable::run),
                eager);
        LoneNode fixed =
            new LoneNode(folder.resolve("modulo"), PartitionLearner.fixed(PARTS, modulo), eager);
        LoneNode one =
            new LoneNode(folder.resolve("one"), PartitionLearner.fixed(1, Map.of()), false)) {
      double[] rates =
          LoneNode.race(
              List.of(learned, fixed, one), Duration.ofSeconds(20), () -> block(commands, write));
      Table.note(
          "%s: learned %,.0f a second, modulo %,.0f, ratio %.2f; one lane %,.0f",
          work, rates[0], rates[1], rates[0] / rates[1], rates[2]);
    }
  }

  private List<Command> block(int commands, Function<String, Statement> write) {
    return random
        .ints(commands, 0, scenes.requests().size())
        .mapToObj(
            i -> Command.of(scenes.requests().get(i).stream().map(write).toArray(Statement[]::new)))
        .map(
            command ->
                command.withFuel(
                    Fuel.estimate(command)
                        * (command.then().get(0).shown(Bytes.EMPTY).isEmpty() ? 4 : 1)))
        .toList();
  }

  private static Statement put(String key, int bytes) {
    return new Statement.Put(KeyPath.parse(key), new Expression.Literal(Workloads.letters(bytes)));
  }
}
