package io.quorate.cli.functions;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.CallOptions;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.ValueAction;
import io.quorate.evidence.state.ProvedState;
import io.quorate.machine.AccessList;
import io.quorate.machine.DryRun;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.chain.CallBinder;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.tree.TreeClient;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "try",
    description = {
      "Run a call on this machine, and show its result, its writes and its fuel.",
      "A module that is too large for a transaction runs as a job would, and with --job any module"
          + " does.",
      "It reads one chain's state, sends nothing and proves nothing. With shards, that is the shard"
          + " of its first key."
    },
    footer = {
      "  quorate fn try 'primes(\"100000\")'",
      "  quorate fn try 'primes(\"100\")' --file examples/functions/primes/primes.wasm"
    })
final class FnTryCommand extends ValueAction {
  @Parameters(paramLabel = "EXPR", description = "A call, as for 'quorate run'.")
  String text = "";

  @Option(
      names = "--file",
      order = 1,
      paramLabel = "FILE",
      description = "Let this module stand for the outermost call's name, deployed or not.")
  @Nullable Path file;

  @Option(
      names = "--height",
      order = 2,
      paramLabel = "H",
      description = "Run on the state after this block, not the newest.")
  @Nullable Long height;

  @Option(
      names = "--key",
      order = 3,
      paramLabel = "NAME",
      description = "Call as this key (default: the profile's, or your only one).")
  @Nullable String key;

  @Option(
      names = "--fuel",
      order = 4,
      paramLabel = "N",
      description =
          "The most work that it may do (default: all that a transaction may, or a job's usual"
              + " fuel).")
  @Nullable Long fuel;

  @Option(
      names = "--job",
      order = 5,
      description = "Run it as a job would run: with a job's fuel and memory, and without writing.")
  boolean job;

  @Mixin CallOptions calls = new CallOptions();

  @Override
  protected Exit answer(Report report) {
    Expression.Call call = TypedText.call(text);
    Command command = calls.applyTo(Command.of(new Statement.Run(call)));
    Statement.Deploy draft = file == null ? null : FnCommand.deployment(call.name(), file);
    try (TreeClient tree = open(key)) {
      ProvedState state =
          tree.reader()
              .read(
                  ReadConsistency.at(height),
                  new AccessList(command)
                      .all().stream().filter(access -> !access.isEverywhere()).limit(1).toList())
              .only();
      CallBinder.checkRules(command, state.header());
      PublicKey signer = tree.key().publicKey();
      DryRun run =
          job
              ? null
              : state.dryRun(
                  signer,
                  command.withFuel(
                      Math.min(requireNonNullElse(fuel, Long.MAX_VALUE), Limits.TRANSACTION_FUEL)),
                  draft);
      if (run == null || run.isForJobsOnly(call)) {
        var submit =
            new JobStatement.Submit(
                call,
                Optional.empty(),
                requireNonNullElse(fuel, JobStatement.Submit.USUAL_FUEL),
                1);
        CallBinder.checkRules(Command.of(submit), state.header());
        run = state.dryRun(signer, submit, command.terms(), draft);
      }
      report.number("HEIGHT", state.height());
      return show(run, report);
    }
  }

  private Exit show(DryRun run, Report report) {
    report.functions(run.outcome());
    if (run.outcome().functions().isEmpty()) {
      report.number("FUEL", run.fuel());
    }
    ArrayNode writes = report.json().put("verified", false).putArray("writes");
    for (Map.Entry<KeyPath, Optional<Bytes>> change : run.changes()) {
      ObjectNode write = writes.addObject().put("key", change.getKey().toString());
      change
          .getValue()
          .ifPresentOrElse(
              value -> Json.putValue(write, "value", value), () -> write.put("deleted", true));
      report.line(
          "WOULD",
          change
              .getValue()
              .map(value -> "put " + change.getKey().word() + "=" + value)
              .orElse("del " + change.getKey().word()));
    }
    Failure failure = run.outcome().failure();
    if (failure == null) {
      report.value("RESULT", run.outcome().value());
    }
    String caveat = "Unproved: this was a dry run on this machine, and changed nothing.";
    report.text("NOTE", caveat);
    if (raw) {
      progress(caveat);
    }
    return failure == null ? report.ok() : report.bad(Exit.REJECTED, failure.message());
  }
}
