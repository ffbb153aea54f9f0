package io.quorate.cli.data;

import static java.util.Objects.requireNonNull;

import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.PastOptions;
import io.quorate.cli.common.ProgressBar;
import io.quorate.cli.common.Report;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.bulk.Export;
import io.quorate.proxy.bulk.Import;
import io.quorate.proxy.bulk.RowFormat;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.tree.TreeClient;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * A command that moves many rows between a file and the tree. If it is interrupted, the same
 * command goes on from there.
 */
public abstract class BulkAction extends ClientAction {
  @Parameters(
      paramLabel = "FILE",
      description =
          "JSON Lines (.jsonl), CSV (.csv) or tab-separated text (.tsv), with key and value, or an"
              + " ordinary table.")
  @Nullable Path file;

  @Option(
      names = "--format",
      order = 1,
      paramLabel = "NAME",
      description = "jsonl, csv or tsv (default: by the file's ending).")
  @Nullable String format;

  RowFormat rowFormat() {
    if (String.valueOf(file).equals("-")) {
      throw new InputException(
          "This needs a file, and takes no pipe. For a file named -, write ./-");
    }
    return RowFormat.named(format != null ? format : String.valueOf(file));
  }

  static void count(long rows, long resumed, Report report) {
    report.number("ROWS", rows);
    if (resumed > 0) {
      report.number("RESUMED", resumed);
    }
  }

  @CommandLine.Command(
      name = "import",
      description = {
        "Write a file's rows, and verify every write. Values are never interpreted.",
        "The whole file is checked first. After an interruption, the same command goes on from"
            + " there."
      },
      footer = {
        "  quorate import prices.csv --under prices",
        "  quorate import ledger.csv --key-column Shipment --under ledger",
        "  quorate import backup.jsonl"
      })
  public static final class In extends BulkAction {
    @Option(
        names = "--under",
        order = 2,
        paramLabel = "KEY",
        description = "Put the file's keys beneath this one.")
    String under = "/";

    @Option(
        names = "--key-column",
        order = 2,
        paramLabel = "NAME",
        description =
            "The file is a table: store each row as one JSON object, under its cell in this"
                + " column.")
    @Nullable String keyColumn;

    @Option(
        names = "--key",
        order = 3,
        paramLabel = "NAME",
        description = "Sign with this key (default: the profile's, or your only one).")
    @Nullable String key;

    @Override
    protected Exit run(Report report) {
      Import.Done done;
      try (TreeClient tree = open(key);
          ProgressBar bar = new ProgressBar(context().err())) {
        done =
            Import.run(
                tree.writer(),
                requireNonNull(file),
                rowFormat(),
                KeyPath.parse(under),
                Optional.ofNullable(keyColumn),
                home().imports(),
                bar);
      }
      done.last().ifPresent(written -> report.number("HEIGHT", written.provedBy().stateHeight()));
      count(done.rows(), done.resumed(), report);
      if (done.changed() > 0) {
        report.number("CHANGED", done.changed());
        report.text(
            "NOTE",
            "That many of the earlier run's rows have another value by now, and keep it. Importing"
                + " again writes every row anew.");
      }
      done.last().ifPresent(written -> report.proof(written.provedBy()));
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "export",
      description = {
        "Save every value of one height (with shards, one of each), with proof that none is left"
            + " out.",
        "The file appears only when it is whole. After an interruption, the same command goes on"
            + " from there."
      },
      footer = {
        "  quorate export backup.jsonl",
        "  quorate export prices.csv --prefix prices --height 120",
        "  quorate export ledger.csv --table --prefix ledger --at 2026-06-30T23:59:59Z"
      })
  public static final class Out extends BulkAction {
    @Option(
        names = "--prefix",
        order = 2,
        paramLabel = "KEY",
        description = "Save only this key and those beneath it.")
    String prefix = "/";

    @Option(
        names = "--table",
        order = 2,
        description =
            "Save the JSON objects beneath the prefix as a table, with a column for each field.")
    boolean table;

    @Mixin PastOptions past = new PastOptions();

    @Override
    protected Exit run(Report report) {
      Export.Done done;
      try (TreeClient tree = open();
          ProgressBar bar = new ProgressBar(context().err())) {
        done =
            Export.run(
                tree,
                past.moment().map(Moment::consistency).orElse(ReadConsistency.NEWEST),
                KeyPath.parse(prefix),
                requireNonNull(file),
                rowFormat(),
                table,
                bar);
      }
      report.height(done.state());
      count(done.rows(), done.resumed(), report);
      report.proof(done.state());
      return report.ok();
    }
  }
}
