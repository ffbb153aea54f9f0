package io.quorate.cli.common;

import static java.util.Objects.requireNonNull;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.host.Host;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.output.Failures;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.store.StoreException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What every command shares: help, and one way to report a failure. */
@CommandLine.Command(
    sortOptions = false,
    abbreviateSynopsis = true,
    footerHeading = "%nExamples:%n")
public abstract class Action implements Callable<Integer> {
  @Option(names = "--json", order = 90, description = "Print one JSON object.")
  protected boolean json;

  @Option(names = "--verbose", order = 98, description = "Show a failure's stack trace.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      order = 99,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private @Nullable CommandContext context;

  protected abstract Exit run(Report report);

  /** Gives the command its world, before it is called. */
  public void attach(CommandContext given) {
    context = given;
  }

  protected Report.Form form() {
    return json ? Report.Form.JSON : Report.Form.LABELS;
  }

  @Override
  public final Integer call() {
    Report report = newReport();
    try {
      return run(report).code;
    } catch (StandardOutput.Failed e) {
      return StandardOutput.CLOSED_PIPE;
    } catch (RuntimeException e) {
      if (verbose) {
        e.printStackTrace(context().err());
      }
      report.json().setAll(Failures.toJson(e));
      if (e instanceof OutcomeUnknownException unknown) {
        report.text("ID", unknown.id());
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

  Report newReport() {
    return new Report(form(), context());
  }

  protected CommandContext context() {
    return requireNonNull(context);
  }

  public Host host() {
    return context().host();
  }

  protected Environment environment() {
    return host().environment();
  }

  protected Home home() {
    return Home.of(context().variables());
  }

  public LocalCluster cluster() {
    return new LocalCluster(home(), host());
  }

  /** Returns a flag's value, or else that of its {@code QUORATE_} variable. */
  public Optional<String> setting(@Nullable String flag, String variable) {
    return Optional.ofNullable(flag).or(() -> context().variables().get("QUORATE_" + variable));
  }

  protected Duration timeout(@Nullable String flag) {
    return setting(flag, "TIMEOUT").map(Durations::parse).orElse(ClientSettings.DEFAULT.timeout());
  }

  /** Returns the named profile, or else the current one if there is one. */
  protected Optional<Profile> profileIfAny(@Nullable String flag) {
    return Optional.of(
            setting(flag, "PROFILE")
                .map(home()::existingProfile)
                .orElseGet(() -> home().profile(home().currentProfile())))
        .filter(Files::exists)
        .map(Profile::read);
  }

  protected void progress(String message) {
    context().err().println(message);
  }

  /** Has a server's log bear the time. It must come before the first line. */
  protected static void logWithTime() {
    System.setProperty("org.slf4j.simpleLogger.showDateTime", "true");
  }

  /** Keeps the process for a server, and closes that when the process is told to end. */
  protected static Exit serveUntilStopped(Runnable close) {
    Runtime.getRuntime().addShutdownHook(new Thread(close));
    return new CompletableFuture<Exit>().join();
  }
}
