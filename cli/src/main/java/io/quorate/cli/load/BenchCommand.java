package io.quorate.cli.load;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Durations;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "bench",
    description = {
      "Load the cluster, and report throughput and the time to each verified result.",
      "It overwrites the keys PREFIX/0, PREFIX/1 and so on, and leaves them there."
    },
    footer = {
      "  quorate bench --rate 1000",
      "  quorate bench --callers 5000 --duration 30s",
      "  quorate bench --work read --fill --callers 256"
    })
public final class BenchCommand extends ClientAction {
  private static final int USUAL_RATE = 500;
  private static final int MOST_RATE = 1_000_000;
  private static final int MOST_KEYS = 1_000_000_000;

  @Option(
      names = "--work",
      order = 1,
      paramLabel = "KIND",
      description =
          "write: puts, packed by the library (the default). signed or text: one put in each"
              + " transaction. read: proved gets.")
  String work = "write";

  @Option(
      names = "--rate",
      order = 2,
      paramLabel = "N",
      description =
          "Begin this many a second, whether or not earlier ones have ended (default: 500).")
  @Nullable Integer rate;

  @Option(
      names = "--callers",
      order = 3,
      paramLabel = "N",
      description =
          "In place of a rate, keep this many under way. That finds the most that the cluster"
              + " takes.")
  @Nullable Integer callers;

  @Option(
      names = "--duration",
      order = 4,
      paramLabel = "DURATION",
      description = "How long to measure (default: 10s).")
  String duration = "10s";

  @Option(
      names = "--warm-up",
      order = 5,
      paramLabel = "DURATION",
      description = "How long to load before that (default: 3s).")
  String warmUp = "3s";

  @Option(
      names = "--keys",
      order = 6,
      paramLabel = "N",
      description = "Choose among this many keys at random (default: 100000).")
  int keys = 100_000;

  @Option(
      names = "--value-size",
      order = 7,
      paramLabel = "BYTES",
      description = "Write values of this size (default: 32).")
  int valueSize = 32;

  @Option(
      names = "--prefix",
      order = 8,
      paramLabel = "KEY",
      description = "Keep the keys beneath this one (default: bench).")
  String prefix = "bench";

  @Option(names = "--fill", order = 9, description = "First write every key once.")
  boolean fill;

  @Option(names = "--key", order = 10, paramLabel = "NAME", description = "Sign with this key.")
  @Nullable String key;

  @Override
  protected Exit run(Report report) {
    if (rate != null && callers != null) {
      throw new InputException("Choose one of --rate and --callers.");
    }
    LoadDriver driver =
        new LoadDriver(
            callers != null
                ? 0
                : within("--rate", requireNonNullElse(rate, USUAL_RATE), 1, MOST_RATE),
            within(
                "--callers",
                requireNonNullElse(callers, LoadDriver.MOST_OPEN),
                1,
                LoadDriver.MOST_OPEN),
            warmUp.matches("0+[a-z]*") ? Duration.ZERO : Durations.parse(warmUp),
            Durations.parse(duration));
    Workloads.Kind kind = Workloads.Kind.parse(work);
    Workloads works =
        new Workloads(
            KeyPath.parse(prefix),
            within("--keys", keys, 1, MOST_KEYS),
            within("--value-size", valueSize, 0, Limits.VALUE_BYTES));
    try (TreeClient tree = open(key)) {
      ChainClient chain =
          tree.shards().get(tree.stateOf(ReadConsistency.NEWEST, works.prefix()).shard());
      if (fill) {
        progress("Writing " + keys + " key(s).");
        works.fill(chain, tree.key());
      }
      try (Workload load = works.open(kind, chain, tree::key)) {
        progress(
            "Loading the cluster for "
                + driver.warmUp().plus(driver.duration()).toMillis() / 1e3
                + " s.");
        return show(driver.run(load), kind, report);
      }
    }
  }

  private static Exit show(LoadDriver.Figures figures, Workloads.Kind kind, Report report) {
    rate(kind == Workloads.Kind.READ ? "READS" : "COMMANDS", figures.done(), figures, report);
    if (kind != Workloads.Kind.READ) {
      rate("TRANSACTIONS", figures.transactions(), figures, report);
    }
    ObjectNode latency = report.json().putObject("latencyMillis");
    StringJoiner line = new StringJoiner(", ");
    for (String name :
        figures.latency().getTotalCount() == 0
            ? List.<String>of()
            : List.of("p50", "p90", "p99", "p99.9", "max")) {
      double millis =
          figures.millis(name.equals("max") ? 100 : Double.parseDouble(name.substring(1)));
      latency.put(name, millis);
      line.add(String.format(Locale.ROOT, "%s %.1f ms", name, millis));
    }
    report.line("LATENCY", line.setEmptyValue("none was verified"));
    report.number("FAILED", figures.failed());
    report.number("UNSENT", figures.unsent());
    if (figures.unsent() > 0) {
      report.line(
          "NOTE",
          "The cluster or this client did not keep up with the rate. Lower it, or use --callers.");
    }
    RuntimeException failure = figures.firstFailure();
    return failure == null
        ? report.ok()
        : report.bad(Exit.of(failure), "The first failure: " + failure.getMessage());
  }

  private static void rate(String label, long count, LoadDriver.Figures figures, Report report) {
    report
        .json()
        .putObject(label.toLowerCase(Locale.ROOT))
        .put("count", count)
        .put("perSecond", figures.perSecond(count));
    report.line(
        label, String.format(Locale.ROOT, "%d, or %.1f a second", count, figures.perSecond(count)));
  }

  private static int within(String flag, int number, int least, int most) {
    if (number < least || number > most) {
      throw new InputException("%s is from %,d to %,d, not %,d.", flag, least, most, number);
    }
    return number;
  }
}
