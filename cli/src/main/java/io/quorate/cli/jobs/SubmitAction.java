package io.quorate.cli.jobs;

import io.quorate.cli.common.Durations;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.ValueAction;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.tree.JobClient;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that submits a job. */
abstract class SubmitAction extends ValueAction {
  @Parameters(
      paramLabel = "EXPR",
      description = "The call of a deployed function. Its arguments are keys and quoted values.")
  String call = "";

  @Option(
      names = "--out",
      order = 1,
      paramLabel = "KEY",
      description = "Also store the result at this key.")
  @Nullable String out;

  @Option(
      names = "--fuel",
      order = 2,
      paramLabel = "N",
      description =
          "The most work that the job may do (default: 1000000000000, which lasts for some"
              + " minutes).")
  long fuel = JobStatement.Submit.USUAL_FUEL;

  @Option(
      names = "--deadline",
      order = 3,
      paramLabel = "DURATION",
      description = "How long the validators have to agree on its outcome (default: 6h).")
  @Nullable String deadline;

  @Option(
      names = "--code",
      order = 4,
      paramLabel = "NAME=HASH",
      description = "Run only this code (default: the code that this profile last used).")
  List<String> code = new ArrayList<>();

  @Option(
      names = "--key",
      order = 20,
      paramLabel = "NAME",
      description = "Sign with this key (default: the profile's, or your only one).")
  @Nullable String key;

  @Option(
      names = "--request-id",
      order = 22,
      paramLabel = "ID",
      description =
          "Your own name for this job. For 24 hours, a repeat gives the first job and submits no"
              + " other.")
  @Nullable String requestId;

  /** Submits the job, and goes on with it as the state after that has it. */
  final Exit submit(Report report, BiFunction<TreeClient, ProvedJob, Exit> next) {
    Command command =
        Command.of(
                new JobStatement.Submit(
                    TypedText.call(call),
                    Optional.ofNullable(out).map(KeyPath::parse),
                    fuel,
                    (deadline == null
                            ? JobStatement.Submit.USUAL_DEADLINE
                            : Durations.parse(deadline))
                        .toSeconds()))
            .withTerms(CallTerms.parse(code, List.of()));
    try (TreeClient tree = open(key)) {
      ProvedWrite written =
          interruptibly(
              tree,
              () ->
                  tree.writer()
                      .write(requestId == null ? command : command.withRequestId(requestId)));
      report.text("ID", JobClient.idOf(written));
      if (written.outcome().firstHeight() > 0) {
        report.json().put("repeated", true);
        report.line(
            "NOTE", "This request id had run before. That is its job, and no other was submitted.");
      }
      return next.apply(tree, tree.jobClient().submittedBy(written));
    }
  }

  @CommandLine.Command(
      name = "run",
      description = {
        "Submit a job, wait for it, and show its proved result.",
        "It needs a grant on job/NAME or above it."
      },
      footer =
          "  quorate job run 'route(depots/north, \"200\")' --out plans/monday --receipt plan.json")
  static final class Run extends SubmitAction {
    @Mixin WaitOption wait = new WaitOption();
    @Mixin ReceiptOption receipt = new ReceiptOption();

    @Override
    protected Exit answer(Report report) {
      receipt.check();
      Duration most = wait.most();
      return submit(
          report,
          (tree, job) -> new JobReport(report).await(tree, job, most, receipt, this::progress));
    }
  }

  @CommandLine.Command(
      name = "submit",
      description = {
        "Submit a job, and print its id without waiting for it.",
        "It needs a grant on job/NAME or above it."
      },
      footer = "  quorate job submit 'primes(\"1000000000\")' --out counts/billion")
  static final class Submit extends SubmitAction {
    @Override
    protected Exit answer(Report report) {
      return submit(
          report,
          (tree, job) -> {
            report.raw(Bytes.utf8(job.definition().id().toString()));
            report.json().put("code", job.definition().function().code().toString());
            report.line(
                "CODE",
                job.definition().function().name() + " " + job.definition().function().code());
            report.number("INPUT", job.definition().inputHeight());
            report.proof(job.state().header());
            return report.ok();
          });
    }
  }
}
