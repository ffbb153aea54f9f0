package io.quorate.cli.jobs;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.ValueAction;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.tree.JobClient;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "job",
    description = "Have the cluster run a long computation, and prove its result.",
    subcommands = {
      SubmitAction.Run.class,
      SubmitAction.Submit.class,
      JobCommand.Show.class,
      JobCommand.Wait.class,
      JobCommand.Ls.class,
      JobCommand.Cancel.class
    },
    footer = {
      "  quorate job run 'primes(\"1000000000\")' --out counts/billion --receipt primes.json",
      "  quorate job ls"
    })
public final class JobCommand extends Group {
  private static final String ID = "The job's id, as 'job submit' and 'job ls' print it.";

  @CommandLine.Command(
      name = "show",
      description =
          "Show a job as it is now. The exit code is 0 if it is pending or done. With --raw, a"
              + " pending job is exit 6.",
      footer = "  quorate job show 1767225610-5d41...")
  static final class Show extends ReadAction {
    @Parameters(paramLabel = "ID", description = ID)
    String id = "";

    @Mixin ReceiptOption receipt = new ReceiptOption();

    @Override
    protected Exit answer(Report report) {
      receipt.check();
      try (TreeClient tree = open()) {
        return tree.jobClient()
            .find(id, receipt.provable(consistency()))
            .map(
                job -> {
                  // An empty output would pass for an empty result.
                  if (raw && job.record().isPending()) {
                    throw JobClient.stillPending(job);
                  }
                  return new JobReport(report).withId(job).show(job, receipt);
                })
            .orElseGet(() -> report.bad(Exit.ABSENT, JobClient.absence(id)));
      }
    }
  }

  @CommandLine.Command(
      name = "wait",
      description = "Wait until a job has ended, and show its result.",
      footer = "  quorate job wait 1767225610-5d41... --receipt plan.json")
  static final class Wait extends ValueAction {
    @Parameters(paramLabel = "ID", description = ID)
    String id = "";

    @Mixin WaitOption wait = new WaitOption();
    @Mixin ReceiptOption receipt = new ReceiptOption();

    @Override
    protected Exit answer(Report report) {
      receipt.check();
      Duration most = wait.most();
      try (TreeClient tree = open()) {
        return tree.jobClient()
            .find(id, ReadConsistency.LINEARIZABLE)
            .map(
                job ->
                    new JobReport(report)
                        .withId(job)
                        .await(tree, job, most, receipt, this::progress))
            .orElseGet(() -> report.bad(Exit.ABSENT, JobClient.absence(id)));
      }
    }
  }

  @CommandLine.Command(
      name = "ls",
      description =
          "List the pending jobs and the newest ones, each with its id, status, function and time.",
      footer = "  quorate job ls --last 100")
  static final class Ls extends ReadAction {
    @Option(
        names = "--last",
        order = 1,
        paramLabel = "N",
        description = "How many of the newest to list (default: 20).")
    int last = 20;

    @Override
    protected Exit answer(Report report) {
      try (TreeClient tree = open()) {
        Collection<ProvedState> states = everyShard(tree, report);
        ArrayNode list = report.json().putArray("jobs");
        for (ProvedJob job : tree.jobClient().list(states, last)) {
          JobDefinition definition = job.definition();
          list.add(job.summary());
          report.item(
              "JOB",
              definition.id()
                  + " "
                  + job.record().status().label()
                  + " "
                  + Printable.word(definition.function().name())
                  + " "
                  + definition.time().truncatedTo(ChronoUnit.SECONDS));
          report.raw(Bytes.utf8(definition.id() + "\n"));
        }
        report.proof(states);
        return report.ok();
      }
    }
  }

  @CommandLine.Command(
      name = "cancel",
      description = "End a pending job. Only its submitter and the admins may.",
      footer = "  quorate job cancel 1767225610-5d41...")
  static final class Cancel extends ClientAction {
    @Parameters(paramLabel = "ID", description = ID)
    String id = "";

    @Option(
        names = "--key",
        order = 1,
        paramLabel = "NAME",
        description = "Sign with this key (default: the profile's, or your only one).")
    @Nullable String key;

    @Override
    protected Exit run(Report report) {
      try (TreeClient tree = open(key)) {
        Optional<ProvedJob> job = tree.jobClient().find(id, ReadConsistency.LINEARIZABLE);
        if (job.isEmpty()) {
          return report.bad(Exit.ABSENT, JobClient.absence(id));
        }
        ProvedWrite written = tree.jobClient().cancel(job.get()).orThrow();
        report.text("ID", job.get().definition().id());
        report.text("STATUS", written.outcome().value().text());
        report.number("HEIGHT", written.height());
        report.proof(written.provedBy());
        return report.ok();
      }
    }
  }
}
