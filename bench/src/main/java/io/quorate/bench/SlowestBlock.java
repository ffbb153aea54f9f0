package io.quorate.bench;

import io.quorate.machine.Block;
import io.quorate.machine.DryRun;
import io.quorate.machine.FunctionFuelEstimator;
import io.quorate.machine.KeptPrograms;
import io.quorate.machine.Machine;
import io.quorate.machine.TxResult;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.Deployed;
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
 * gets a new JVM that has run no function, and a state in memory.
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
    long baseline = fork(BASELINE);
    System.out.printf(Locale.ROOT, "%-24s %5d ms%n", BASELINE, baseline);
    for (String mix :
        Stream.concat(Mixes.all().keySet().stream(), Mixes.kept().keySet().stream())
            .filter(name -> name.matches(System.getProperty("mixes", ".*")))
            .toList()) {
      long node = fork(mix);
      System.out.printf(Locale.ROOT, "%-24s %5d ms (%.1f)%n", mix, node, (double) node / baseline);
    }
  }

  private static long fork(String mix) {
    return Long.parseLong(
        Programs.run(
            Map.of(),
            Programs.JAVA,
            "-XX:+UseParallelGC",
            "-XX:MaxInlineLevel=4",
            "-XX:FreqInlineSize=80",
            "-XX:InlineSmallCode=500",
            "-Xmx512m",
            "-XX:-DontCompileHugeMethods",
            "-cp",
            System.getProperty("java.class.path"),
            SlowestBlock.class.getName(),
            mix));
  }

  private static long run(String mix) {
    if (Mixes.kept().containsKey(mix)) {
      return runKept(mix, Mixes.kept().get(mix));
    }
    Trie state = LoneNode.genesis();
    IntFunction<Bytes> module = Mixes.all().get(mix);
    IntFunction<Statement> write = i -> Language.statement("k/" + i + "=1");
    state =
        Machine.execute(
                state, block(1, half -> List.of(Command.of(write.apply(half)).withFuel(100_000))))
            .state();
    IntFunction<List<Command>> writes =
        half ->
            IntStream.range(0, 100)
                .mapToObj(
                    c ->
                        Command.of(
                                IntStream.range(0, 200)
                                    .mapToObj(i -> write.apply(20_000 * half + 200 * c + i))
                                    .toArray(Statement[]::new))
                            .withFuel(Limits.TRANSACTION_FUEL / 100))
                .toList();
    if (module != null && !mix.startsWith("loading")) {
      state =
          Machine.execute(state, alone(2, Command.of(new Statement.Deploy("f", module.apply(0)))))
              .state();
    }
    Block block =
        module == null
            ? block(3, writes)
            : mix.startsWith("loading")
                ? alone(3, deploying(module))
                : block(
                    3,
                    half ->
                        List.of(
                            Command.of(Language.statement("f()"))
                                .withFuel(Limits.TRANSACTION_FUEL)));
    long began = System.nanoTime();
    List<TxResult> results = Machine.execute(state, block).results();
    long took = System.nanoTime() - began;
    if (results.stream()
        .anyMatch(
            result ->
                module == null
                    ? result.code() != 0
                    : result.code() != Code.OUT_OF_FUEL.number()
                        && result.code() != Code.JOBS_ONLY.number())) {
      throw new IllegalStateException(mix + " did not end as it should: " + results);
    }
    return took / 1_000_000;
  }

  /**
   * Fills a block with calls of modules that are compiled and have never run, as after a restart.
   * There are as many modules as nodes keep, or one.
   */
  private static long runKept(String name, Mixes.Kept mix) {
    Trie state = LoneNode.genesis();
    KeptPrograms programs = new KeptPrograms();
    int count = 0;
    for (; programs.count() == count && count < mix.most(); count++) {
      state =
          Machine.execute(
                  state,
                  alone(
                      count + 1L,
                      Command.of(new Statement.Deploy("f" + count, mix.module().apply(count)))))
              .state();
      programs.follow(state);
    }
    IntFunction<Statement> call =
        i -> Language.statement("f" + i % programs.count() + mix.arguments());
    long each =
        DryRun.of(
                    state,
                    new Block(0, Instant.EPOCH, List.of()),
                    Deployed.holder(state.hash()),
                    Command.of(call.apply(0)).withFuel(Limits.TRANSACTION_FUEL),
                    null)
                .fuel()
            * 21
            / 20;
    int half = (int) (Limits.TRANSACTION_FUEL / each);
    int together = 1 + half / Limits.ENVELOPE_COMMANDS;
    Block block =
        block(
            count + 1L,
            part ->
                IntStream.range(0, half / together)
                    .mapToObj(
                        c ->
                            Command.of(
                                    IntStream.range(0, together)
                                        .mapToObj(i -> call.apply(part * half + c * together + i))
                                        .toArray(Statement[]::new))
                                .withFuel(each * together))
                    .toList());
    long began = System.nanoTime();
    List<TxResult> results = Machine.execute(state, block).results();
    long took = System.nanoTime() - began;
    // Among many modules, some lie deeper in the trie than the one that was tried.
    if (results.stream()
        .anyMatch(
            result ->
                result.code() != 0
                    && (mix.most() == 1 || result.code() != Code.OUT_OF_FUEL.number()))) {
      throw new IllegalStateException(name + " did not end as it should: " + results);
    }
    System.err.printf(
        Locale.ROOT,
        "%s: %,d calls of %,d module(s), with a limit of %,d fuel each%n",
        name,
        2 * (half / together) * together,
        programs.count(),
        each);
    return took / 1_000_000;
  }

  /**
   * Deploys more modules than a transaction can pay for, or the one that fits its bytes. Such a
   * transaction has its block to itself.
   */
  private static Command deploying(IntFunction<Bytes> module) {
    Statement first = new Statement.Deploy("f", module.apply(0));
    long count =
        module.apply(0).size() > Limits.FUNCTION_BYTES / 2
            ? 1
            : 1 + Limits.TRANSACTION_FUEL / new FunctionFuelEstimator().of(Command.of(first));
    return Command.of(
        Stream.concat(
                IntStream.range(0, (int) count)
                    .<Statement>mapToObj(i -> new Statement.Deploy("f", module.apply(i))),
                Stream.of(Language.statement("f()")))
            .toArray(Statement[]::new));
  }

  private static Block alone(long height, Command command) {
    return new Block(
        height,
        Instant.EPOCH,
        List.of(LoneNode.envelope(height, 0, List.of(command.withFuel(Limits.TRANSACTION_FUEL)))));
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
