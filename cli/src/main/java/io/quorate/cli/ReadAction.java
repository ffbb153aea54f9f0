package io.quorate.cli;

import io.quorate.protocol.InputException;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Writer;
import io.quorate.proxy.shards.Cut;
import io.quorate.proxy.shards.Tree;
import io.quorate.proxy.shards.TreeWriter;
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
      description = "See every write that anybody has finished. This sends an empty write first.")
  boolean linearizable;

  @Option(
      names = "--key",
      order = 12,
      paramLabel = "NAME",
      description = "Sign that empty write with this key.")
  @Nullable String key;

  /** Returns the state of one chain. */
  Snapshot snapshot(Proxy proxy, Report report) {
    checkChoice();
    Snapshot snapshot;
    if (linearizable) {
      try (Writer writer = proxy.writer(signingKey(key))) {
        snapshot = writer.barrier();
      }
    } else {
      snapshot = When.at(height).state().apply(proxy);
    }
    report.number("HEIGHT", snapshot.height());
    return snapshot;
  }

  /** Returns the states of the shards that some keys are on. */
  Cut cut(Tree tree, Function<When, Cut> read, Report report) {
    checkChoice();
    Cut cut;
    if (linearizable) {
      try (TreeWriter writer = writer(tree, key)) {
        cut = read.apply(writer.linearizable());
      }
    } else {
      cut = read.apply(When.at(height));
    }
    report.height(cut);
    return cut;
  }

  private void checkChoice() {
    if (linearizable && height != null) {
      throw new InputException("Choose one of --height and --linearizable.");
    }
  }
}
