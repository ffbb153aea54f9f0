package io.quorate.bench;

import io.quorate.node.jobs.JobRunner;
import io.quorate.node.jobs.WorkerPool;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.CommandCodec;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.JobOutcome;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Times four kernels in four languages as jobs, each in a new worker that finds its code compiled,
 * beside wasmtime with its own fuel on.
 */
public final class ProgramRows {
  /** Each takes wasmtime some seconds. */
  private static final List<List<String>> KERNELS =
      List.of(
          List.of("sieve", "120000000"),
          List.of("nbody", "20000000"),
          List.of("json", "1000"),
          List.of("sort", "8000000"));

  private ProgramRows() {}

  /** Takes an empty folder. */
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    List<Double> ratios = new ArrayList<>();
    for (String language : System.getProperty("languages", "c,rust,java,go").split(",", -1)) {
      Path module = module(language);
      try (WorkerPool pool = new WorkerPool(folder, Environment.SYSTEM.scheduler())) {
        Table.note(
            "%s: %,d bytes, and the first job took %.1f s with compiling",
            language,
            module.toFile().length(),
            run(pool, module, List.of("sieve", "10")).seconds());
      }
      KERNELS.forEach(kernel -> ratios.add(compare(folder, language, kernel)));
    }
    Table.atMost(
        "Geometric mean; wasmtime as 100",
        100 * Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow()),
        100,
        "",
        3);
  }

  static Path module(String name) {
    return Path.of("bench/target/programs", name + ".wasm");
  }

  private static double compare(Path folder, String language, List<String> kernel) {
    List<String> theirs =
        Programs.run(
                Map.of(),
                "bench/target/python/bin/python",
                "bench/programs/wasmtime_fuel.py",
                module(language),
                kernel.get(0),
                kernel.get(1))
            .lines()
            .toList();
    try (WorkerPool pool = new WorkerPool(folder, Environment.SYSTEM.scheduler())) {
      var unused = run(pool, module(language), List.of("sieve", "10"));
      Timed ours = run(pool, module(language), kernel);
      if (!ours.outcome().result().text().equals(theirs.get(1) + "\n")) {
        throw new IllegalStateException(
            language + " " + kernel + " gave " + ours.outcome() + ", not " + theirs.get(1));
      }
      double baseline = Double.parseDouble(theirs.get(0));
      Table.note(
          "%-5s %-6s %6.2f s against %6.2f s, ratio %5.2f, %,16d fuel",
          language,
          kernel.get(0),
          ours.seconds(),
          baseline,
          ours.seconds() / baseline,
          ours.outcome().fuel());
      return ours.seconds() / baseline;
    }
  }

  record Timed(JobOutcome outcome, double seconds) {}

  /** Runs a job as a node does, on a state that holds nothing but its module. */
  static Timed run(WorkerPool pool, Path file, List<String> arguments) {
    Bytes module = Bytes.of(Disk.read(file, Limits.JOB_MODULE_BYTES));
    Hash code = Hash.of(module);
    Trie input =
        LoneNode.genesis()
            .with(
                List.of(
                    new Leaf(
                        SystemKeys.module(code),
                        Bytes.of(StateWire.Module.newBuilder().setSize(module.size()).build()),
                        Attachment.of(module))),
                List.of());
    Bytes call =
        Bytes.of(
            CommandCodec.encode(
                new Expression.Call(
                    "kernels",
                    arguments.stream()
                        .<Expression>map(text -> new Expression.Literal(Bytes.utf8(text)))
                        .toList())));
    var job =
        new JobDefinition(
            "chain",
            1,
            new CommandId(new TxId(1, code), 0),
            Deployed.holder(code),
            new Outcome.Called("kernels", code),
            Hash.of(call),
            0,
            input.hash(),
            Instant.EPOCH,
            Instant.EPOCH,
            Limits.JOB_FUEL,
            Optional.empty());
    long began = System.nanoTime();
    JobOutcome outcome =
        pool.run(
                new JobRunner.Order(
                    job,
                    call,
                    false,
                    ranges -> Recorder.prove(input, ranges, true, Limits.PAGE_LEAVES),
                    new CompletableFuture<>()))
            .outcome();
    return new Timed(outcome, (System.nanoTime() - began) / 1e9);
  }
}
