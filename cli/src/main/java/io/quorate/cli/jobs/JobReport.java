package io.quorate.cli.jobs;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.tree.JobClient;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Prints a job. */
record JobReport(Report report) {
  private static final Duration FIRST_NEWS = Duration.ofSeconds(2);
  private static final Duration NEWS = Duration.ofSeconds(10);

  @CanIgnoreReturnValue
  JobReport withId(ProvedJob job) {
    report.text("ID", job.definition().id());
    return this;
  }

  /** Waits for a job and shows it. Meanwhile it says now and then how far that has got. */
  Exit await(
      TreeClient tree,
      ProvedJob job,
      Duration most,
      ReceiptOption receipt,
      Consumer<String> progress) {
    Scheduler scheduler = tree.main().scheduler();
    long began = scheduler.nanoTime();
    AtomicReference<Deadline> news = new AtomicReference<>(scheduler.deadline(FIRST_NEWS));
    ProvedJob last =
        tree.jobClient()
            .await(
                job,
                most,
                pending -> {
                  if (requireNonNull(news.get()).hasPassed()) {
                    news.set(scheduler.deadline(NEWS));
                    progress.accept(
                        "After "
                            + scheduler.since(began).toSeconds()
                            + " s: "
                            + progress(Answers.job(pending))
                            + " It goes on if you stop waiting.");
                  }
                });
    if (last.record().isPending()) {
      return report.bad(Exit.UNKNOWN, String.valueOf(JobClient.stillPending(last).getMessage()));
    }
    return show(last, receipt);
  }

  Exit show(ProvedJob job, ReceiptOption receipt) {
    JobDefinition definition = job.definition();
    ObjectNode answer = Answers.job(job);
    report.json().setAll((ObjectNode) answer.remove("job"));
    report.json().setAll(answer);
    report.line("STATUS", job.record().status().label());
    report.line("CALL", Printable.command(job.call().toString()));
    report.line(
        "CODE", Printable.of(definition.function().name()) + " " + definition.function().code());
    report.line("INPUT", definition.inputHeight());
    if (job.record().isPending()) {
      report.line("DEADLINE", definition.deadline());
      report.line("NOTE", progress(answer));
    }
    job.outcome()
        .ifPresent(
            outcome -> {
              report.line("FUEL", outcome.fuel());
              if (outcome.failure() == null) {
                report.value("RESULT", outcome.result());
                definition
                    .out()
                    .filter(key -> job.record().unwritten().isEmpty())
                    .ifPresent(key -> report.line("OUT", Printable.of(key.toString())));
              }
            });
    report.number(
        "HEIGHT", job.record().isPending() ? job.state().height() : job.record().endedHeight());
    receipt.save(() -> Receipts.ofJob(job), report);
    report.proof(job.state().header());
    return job.failure()
        .map(failure -> report.bad(Exit.REJECTED, failure.message()))
        .or(
            () ->
                job.record()
                    .unwritten()
                    .map(
                        failure ->
                            report.bad(
                                Exit.UNFINISHED,
                                "The job is done, but its result was not stored. "
                                    + failure.message())))
        .orElseGet(report::ok);
  }

  private static String progress(JsonNode pending) {
    long before = pending.path("pendingBefore").asLong();
    return pending.path("votes")
        + " of "
        + pending.path("validators")
        + " validators have finished the job"
        + (before == 0 ? "." : ", and " + before + " earlier job(s) are pending.");
  }
}
