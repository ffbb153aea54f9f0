package io.quorate.cli;

import io.quorate.protocol.InputException;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.shards.Cut;
import io.quorate.proxy.shards.When;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that reads one proved state. */
abstract class ReadAction extends ValueAction {
  @Option(
      names = "--height",
      order = 10,
      paramLabel = "H",
      description = "Read the state after this block, not the newest.")
  @Nullable Long height;

  @Option(
      names = "--linearizable",
      order = 11,
      description =
          "See every write that anybody has finished. That is the default, unless QUORATE_STALE is"
              + " set.")
  boolean linearizable;

  /** A read signs nothing. Scripts give this together with --linearizable. */
  @Option(names = "--key", hidden = true)
  @Nullable String key;

  /** Returns the state of one chain. */
  Snapshot snapshot(Proxy proxy, Report report) {
    Snapshot snapshot = when().state().apply(proxy);
    report.number("HEIGHT", snapshot.height());
    return snapshot;
  }

  /** Returns the states of the shards that some keys are on. */
  Cut cut(Function<When, Cut> read, Report report) {
    Cut cut = read.apply(when());
    report.height(cut);
    return cut;
  }

  private When when() {
    if (linearizable && (height != null || stale)) {
      throw new InputException("Choose one of --height, --stale and --linearizable.");
    }
    return linearizable ? When.LINEARIZABLE : When.at(height);
  }
}
