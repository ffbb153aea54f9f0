package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;

/** Every block here runs on lanes and in order, and must give the same. */
class LanesIT {
  private static final List<String> KEYS =
      List.of("a", "b", "c", "a/a", "a/b", "a/c", "b/a", "b/b", "a/a/a", "a/b/c", "c/c/c");
  private static final CallTerms LENDING = CallTerms.NONE.lending(KeyPath.ROOT);
  private static final SigningKey GUEST = TestChain.key("guest");
  private static final String ARGUMENT =
      "i32.const 16 i32.const 0 i32.const 16 i32.const 16 call $arg ";

  /**
   * These write to the key that their argument names, delete it, and copy the name of a's first
   * child to it.
   */
  private static final Map<String, String> FUNCTIONS =
      new TreeMap<>(
          Map.of(
              "mark", ARGUMENT + "i32.const 1 i32.const 1 call $put",
              "drop", ARGUMENT + "call $del drop",
              "first",
                  "i32.const 0 i32.const 1 i32.const 0 i32.const 0 i32.const 2 i32.const 1 call"
                      + " $list drop "
                      + ARGUMENT
                      + "i32.const 2 i32.const 1 call $put"));

  private final TestChain chain = new TestChain(false, 1, ADMIN);

  LanesIT() {
    chain.run(ADMIN, TestChain.command(new Statement.Grant(ADMIN.publicKey(), KeyPath.ROOT)));
    FUNCTIONS
        .keySet()
        .forEach(
            name -> chain.run(ADMIN, TestChain.command(deploy(name, name)).withFuel(5_000_000)));
  }

  @Property(seed = "20261226", tries = 60)
  void anyLanesAndAnyMapGiveWhatRunningInOrderGives(@ForAll long seed) {
    Random random = new Random(seed);
    int count = List.of(1, 2, 3, 4, 7, Lanes.MOST).get(random.nextInt(6));
    PartitionLearner learner =
        random.nextBoolean()
            ? new PartitionLearner(count, 2, Runnable::run)
            : PartitionLearner.fixed(
                count, KEYS.stream().collect(toMap(KeyPath::parse, key -> random.nextInt(count))));
    try (Lanes lanes = new Lanes(learner, true)) {
      for (int block = 0; block < 8; block++) {
        List<Bytes> transactions = new ArrayList<>();
        for (int i = random.nextInt(6); i >= 0; i--) {
          transactions.add(
              chain
                  .envelope(
                      random.nextInt(4) == 0 ? GUEST : ADMIN,
                      Stream.generate(() -> command(random))
                          .limit(1 + random.nextInt(30))
                          .toArray(Command[]::new))
                  .encode());
        }
        transactions.add(transactions.get(0));
        compare(lanes, transactions);
      }
      assertThat(lanes.report().getTotal().getParallel() > 0).isEqualTo(count > 1);
      Statistics.label("re-predicted")
          .collect(lanes.report().getTotal().getRepredicted() > 0)
          .coverage(runs -> runs.check(true).percentage(share -> share > 50));
    }
  }

  @Test
  void aFunctionThatLeavesItsLanesIsPredictedAnewAndRunAgain() {
    try (Lanes lanes = lanes(Map.of("a", 0, "b", 1, "c", 1))) {
      // Without keys, the first command takes the first lane. The last reads what it missed.
      compare(lanes, "mark(\"b\")", "a=1", "c=get(b)");
      assertThat(chain.values()).containsEntry("c", "7");
      assertThat(lanes.report().getTotal())
          .extracting(
              QueryWire.Lanes.Period::getRepredicted,
              QueryWire.Lanes.Period::getSpoiled,
              QueryWire.Lanes.Period::getParallel)
          .containsExactly(1L, 1L, 1L);

      compare(lanes, "mark(\"c\")", "mark(\"a\")");
      assertThat(lanes.report().getTotal().getRepredicted())
          .as("the key follows the argument")
          .isEqualTo(1);
    }
  }

  @Test
  void noMoreIsGuessedThanACommandCouldTouch() {
    try (Lanes lanes = lanes(Map.of())) {
      compare(lanes, "mark(\"b\")");
      compare(lanes, "sum(" + "mark(\"b\"),".repeat(999) + "a)");
      assertThat(lanes.report().getTotal().getWide()).isEqualTo(1);

      Command poor = TestChain.command("mark(\"" + "k".repeat(250) + "\")");
      compare(
          lanes,
          List.of(
              chain
                  .envelope(
                      ADMIN,
                      Command.of(
                              Collections.nCopies(8, poor.then().get(0)).toArray(Statement[]::new))
                          .withFuel(Limits.LEAST_FUEL))
                  .encode()));
      assertThat(lanes.report().getTotal().getLoadsList().stream().mapToLong(Long::longValue).sum())
          .isEqualTo(Limits.LEAST_FUEL / (Fuel.STEP + 252));
    }
  }

  @Test
  void aCrossBorderCommandRunsOnce() {
    try (Lanes lanes = lanes(Map.of("a", 0, "b", 1))) {
      compare(lanes, "a=1", "b=2", "a=sum(a,increment(b))", "b=sum(b,b)", "hiersum(a)");
      assertThat(chain.values()).isEqualTo(Map.of("a", "3", "b", "6"));
      assertThat(lanes.report().getTotal())
          .isEqualTo(
              QueryWire.Lanes.Period.newBuilder()
                  .addLoads(3)
                  .addLoads(5)
                  .setCommands(5)
                  .setCrossing(2)
                  .setWide(1)
                  .setParallel(4)
                  .build());
    }
  }

  @Test
  void aMapIsAdoptedAtTheCheckpointAfterItsOwnAndNeverWaitedFor() {
    Queue<Runnable> background = new ArrayDeque<>();
    String[] pairs =
        IntStream.range(0, 40).mapToObj(i -> "x/" + i + "=get(y/" + i + ")").toArray(String[]::new);
    try (Lanes lanes = new Lanes(new PartitionLearner(4, 1, background::add), true)) {
      compare(lanes, pairs);
      compare(lanes, pairs);
      assertThat(lanes.report().getCheckpoints()).isEqualTo(1);
      assertThat(lanes.report().getLast().getCrossing()).isGreaterThan(20);

      background.remove().run();
      assertThat(lanes.report().getKeys()).isZero();
      compare(lanes, pairs);
      assertThat(lanes.report().getKeys()).isEqualTo(80);
      background.remove().run();
      compare(lanes, pairs);
      assertThat(lanes.report().getLast().getCrossing()).isZero();
      assertThat(lanes.report().getLast().getLoadsList()).containsExactly(20L, 20L, 20L, 20L);
    }
  }

  private static Command command(Random random) {
    Supplier<String> key = () -> KEYS.get(random.nextInt(KEYS.size()));
    Supplier<String> function =
        () -> List.copyOf(FUNCTIONS.keySet()).get(random.nextInt(FUNCTIONS.size()));
    Supplier<Statement> statement =
        () ->
            switch (random.nextInt(24)) {
              case 0 -> new Statement.Delete(KeyPath.parse(key.get()), true);
              case 1, 2 -> new Statement.Delete(KeyPath.parse(key.get()), false);
              case 3 ->
                  random.nextBoolean()
                      ? new Statement.Grant(GUEST.publicKey(), KeyPath.parse(key.get()))
                      : new Statement.Revoke(GUEST.publicKey(), KeyPath.parse(key.get()));
              case 4 ->
                  random.nextInt(4) == 0
                      ? deploy(function.get(), function.get())
                      : Language.statement(key.get() + "=");
              case 5 -> Language.statement(key.get() + "=hiersum(" + key.get() + ")");
              case 6, 7 -> Language.statement(function.get() + "(\"" + key.get() + "\")");
              case 8 -> Language.statement(function.get() + "(" + key.get() + ")");
              case 9 -> Language.statement(key.get() + "=" + key.get());
              case 10 -> Language.statement(key.get() + "=" + "9".repeat(40));
              case 11, 12, 13 -> Language.statement(key.get() + "=increment(" + key.get() + ")");
              case 14, 15 ->
                  Language.statement(key.get() + "=sum(" + key.get() + "," + key.get() + ")");
              default -> Language.statement(key.get() + "=" + random.nextInt(100));
            };
    boolean guarded = random.nextInt(5) == 0;
    return new Command(
        guarded
            ? List.of(new Guard(KeyPath.parse(key.get()), Guard.Test.LESS, Bytes.utf8("50")))
            : List.of(),
        Stream.generate(statement).limit(1 + random.nextInt(2)).toList(),
        guarded ? List.of(statement.get()) : List.of(),
        random.nextInt(8) == 0 ? Limits.LEAST_FUEL + random.nextInt(4_000) : 600_000,
        random.nextInt(8) == 0 ? "request" + random.nextInt(20) : "",
        LENDING);
  }

  private static Statement deploy(String name, String code) {
    return new Statement.Deploy(name, TestModule.running(FUNCTIONS.get(code)).data("a7-").bytes());
  }

  private static Lanes lanes(Map<String, Integer> locations) {
    return new Lanes(
        PartitionLearner.fixed(
            2, locations.keySet().stream().collect(toMap(KeyPath::parse, locations::get))),
        true);
  }

  private void compare(Lanes lanes, String... statements) {
    compare(
        lanes,
        List.of(
            chain
                .envelope(
                    ADMIN,
                    Stream.of(statements)
                        .map(text -> TestChain.command(text).withFuel(600_000).withTerms(LENDING))
                        .toArray(Command[]::new))
                .encode()));
  }

  private void compare(Lanes lanes, List<Bytes> transactions) {
    Trie before = chain.state;
    List<TxResult> inOrder = chain.block(transactions.toArray(Bytes[]::new));
    Executed onLanes =
        Machine.execute(
            before,
            new Block(chain.height, chain.time, transactions),
            Drill.NONE,
            Decoder.keeping(),
            lanes);
    assertThat(onLanes.results()).isEqualTo(inOrder);
    assertThat(onLanes.state().hash()).isEqualTo(chain.state.hash());
  }
}
