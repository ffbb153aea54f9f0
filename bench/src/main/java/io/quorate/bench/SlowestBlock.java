package io.quorate.bench;

import io.quorate.machine.wasm.Sandbox;
import io.quorate.machine.Block;
import io.quorate.machine.Machine;
import io.quorate.machine.TxResult;
import io.quorate.machine.wasm.Metered;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times a block at the fuel limit for each of the {@link Mixes}, beside one of plain writes. Each
 * gets a new JVM that has never loaded a module, and a state in memory.
 */
public final class SlowestBlock {
  private static final String BASELINE = "40,000 plain writes";

  private SlowestBlock() {}

  /** Takes one mix's name, or nothing for all. */
  public static void main(String[] arguments) {
    if (arguments.length > 0) {
      System.out.print(run(arguments[0]));
      return;
    }
    long baseline = fork(BASELINE, "-");
    System.out.printf(
        Locale.ROOT,
        "%-24s %5d ms%n%-24s %8s %20s%n",
        BASELINE,
        baseline,
        "",
        "as a node",
        "long methods not JITted");
    for (String mix :
        Mixes.all().keySet().stream()
            .filter(name -> name.matches(System.getProperty("mixes", ".*")))
            .toList()) {
      long node = fork(mix, "-");
      System.out.printf(
          Locale.ROOT,
          "%-24s %5d ms (%.1f) %5d ms%n",
          mix,
          node,
          (double) node / baseline,
          fork(mix, "+"));
    }
  }

  private static long fork(String mix, String sign) {
    return Long.parseLong(
        Programs.run(
            Map.of(),
            Programs.JAVA,
            "-XX:+UseParallelGC",
            "-Xmx512m",
            "-XX:" + sign + "DontCompileHugeMethods",
            "-cp",
            System.getProperty("java.class.path"),
            SlowestBlock.class.getName(),
            mix));
  }

  private static long run(String mix) {
    Trie state = LoneNode.genesis();
    IntFunction<Bytes> module = Mixes.all().get(mix);
    IntFunction<Statement> write = i -> Language.statement("k/" + i + "=1");
    state =
        Machine.execute(
                state, block(1, half -> List.of(Command.of(write.apply(half)).withFuel(100_000))))
            .state();
    Block block =
        block(
            2,
            half ->
                module == null
                    ? IntStream.range(0, 100)
                        .mapToObj(
                            c ->
                                Command.of(
                                        IntStream.range(0, 200)
                                            .mapToObj(i -> write.apply(20_000 * half + 200 * c + i))
                                            .toArray(Statement[]::new))
                                    .withFuel(Limits.TRANSACTION_FUEL / 100))
                        .toList()
                    : List.of(exhausting(mix.startsWith("loading"), module, half)));
    long began = System.nanoTime();
    List<TxResult> results = Machine.execute(state, block).results();
    long took = System.nanoTime() - began;
    if (results.stream()
        .anyMatch(result -> result.code() != (module == null ? 0 : Code.OUT_OF_FUEL.number()))) {
      throw new IllegalStateException(mix + " did not end as it should: " + results);
    }
    return took / 1_000_000;
  }

  /** Deploying a module is the same work as a call that finds it out of the cache. */
  private static Command exhausting(boolean loading, IntFunction<Bytes> module, int half) {
    long count = loading ? 1 + Limits.TRANSACTION_FUEL / Metered.of(module.apply(0), Sandbox.FIRST_RULES).loadFuel() : 1;
    return Command.of(
            Stream.concat(
                    IntStream.range(0, (int) count)
                        .<Statement>mapToObj(
                            i -> new Statement.Deploy("f", module.apply(2 * i + half))),
                    Stream.of(Language.statement("f()")))
                .toArray(Statement[]::new))
        .withFuel(Limits.TRANSACTION_FUEL);
  }

  private static Block block(long height, IntFunction<List<Command>> commands) {
    return new Block(
        height,
        Instant.EPOCH,
        IntStream.range(0, 2)
            .mapToObj(half -> LoneNode.envelope(height, half, commands.apply(half)))
            .toList());
  }
}
