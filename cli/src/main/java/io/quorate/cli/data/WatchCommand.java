package io.quorate.cli.data;

import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StandardOutput;
import io.quorate.client.Change;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWatch;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "watch",
    description = {
      "Print every change at and beneath a key, once and in order, each proved, until interrupted.",
      "With --json, each is an object on a line of its own."
    },
    footer = {"  quorate watch a", "  quorate watch / --from 1 --json"})
public final class WatchCommand extends ClientAction {
  @Parameters(paramLabel = "PREFIX", description = "A path such as a/b. / is the whole tree.")
  String path = "";

  @Option(
      names = "--from",
      order = 1,
      paramLabel = "HEIGHT",
      description = "Begin with this block's changes (default: the next block's).")
  @Nullable Long from;

  @Option(names = "--count", order = 2, paramLabel = "N", description = "End after N changes.")
  long count = Long.MAX_VALUE;

  @Override
  protected Exit run(Report report) {
    KeyPath prefix = KeyPath.parse(path);
    PrintStream out = context().out();
    try (TreeClient tree = open()) {
      try (TreeWatch watch = from == null ? tree.watch(path) : tree.watch(path, from)) {
        progress(
            "Watching "
                + Printable.of(prefix.toString())
                + " from height "
                + watch.position().replace(".-1", "").replace(",", ", ")
                + (watch.position().contains(",") ? ", one for each shard." : "."));
        if (count == Long.MAX_VALUE) {
          StandardOutput.exitWithReader();
        }
        for (long seen = 0; seen < count; ) {
          Optional<Change> change = watch.poll(Duration.ofMinutes(1));
          if (change.isPresent()) {
            out.print(
                (json
                        ? Answers.change(change.get())
                        : "CHANGE: " + HistoryCommand.line(change.get()))
                    + "\n");
            out.flush();
            StandardOutput.check();
            seen++;
          }
        }
      }
    }
    return json ? Exit.DONE : report.ok();
  }
}
