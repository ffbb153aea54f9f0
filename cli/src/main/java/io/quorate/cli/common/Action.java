package io.quorate.cli.common;

import io.quorate.client.NotKeptException;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.RejectedException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.VerificationException;
import io.quorate.store.StoreException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What every command shares: help, and one way to report a failure. */
@CommandLine.Command(
    sortOptions = false,
    abbreviateSynopsis = true,
    footerHeading = "%nExamples:%n")
public abstract class Action implements Callable<Integer> {
  @Option(names = "--json", order = 90, description = "Print one JSON object.")
  public boolean json;

  @Option(names = "--verbose", order = 98, description = "Show a failure's stack trace.")
  public boolean verbose;

  @Option(
      names = {"-h", "--help"},
      order = 99,
      usageHelp = true,
      description = "Show this help.")
  public boolean help;

  public abstract Exit run(Report report);

  public Report.Form form() {
    return json ? Report.Form.JSON : Report.Form.LABELS;
  }

  @Override
  public final Integer call() {
    Report report = new Report(form());
    try {
      return run(report).code;
    } catch (StandardOutput.Failed e) {
      return StandardOutput.CLOSED_PIPE;
    } catch (RuntimeException e) {
      if (verbose) {
        e.printStackTrace(System.err);
      }
      if (e instanceof VerificationFailedException failed) {
        report.json().put("rule", failed.rule().name());
      } else if (e instanceof VerificationException broken) {
        report.json().put("rule", broken.rule().name());
      } else if (e instanceof OutcomeUnknownException unknown) {
        unknown.rule().ifPresent(rule -> report.json().put("rule", rule.name()));
        report.text("ID", unknown.id());
      } else if (e instanceof NotKeptException pruned) {
        report.json().put("earliest", pruned.earliest());
      } else if (e instanceof RejectedException rejected) {
        report.json().put("code", rejected.failure().code());
      }
      Exit exit = Exit.of(e);
      boolean explained = exit != Exit.BROKEN || e instanceof StoreException;
      return report.bad(
              exit,
              explained
                  ? String.valueOf(e.getMessage())
                  : "Quorate failed: " + e + " (--verbose shows where)")
          .code;
    }
  }

  public static void progress(String message) {
    System.err.println(message);
  }
}
