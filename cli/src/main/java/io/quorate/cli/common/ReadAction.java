package io.quorate.cli.common;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.ReadConsistency;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that reads one proved state. */
public abstract class ReadAction extends ValueAction {
  @Option(
      names = "--height",
      order = 10,
      paramLabel = "H",
      description = "Read the state after this block, not the newest.")
  public @Nullable Long height;

  @Option(
      names = "--linearizable",
      order = 11,
      description =
          "See every write that anybody has finished. That is the default, unless QUORATE_STALE is"
              + " set.")
  public boolean linearizable;

  /** A read signs nothing. Scripts give this together with --linearizable. */
  @Option(names = "--key", hidden = true)
  public @Nullable String key;

  /** Returns the state of one chain. */
  public ProvedState snapshot(ChainClient chain, Report report) {
    ProvedState snapshot = when().state().apply(chain);
    report.number("HEIGHT", snapshot.height());
    return snapshot;
  }

  /** Returns the states of the shards that some keys are on. */
  public ConsistentCut cut(Function<ReadConsistency, ConsistentCut> read, Report report) {
    ConsistentCut cut = read.apply(when());
    report.height(cut);
    return cut;
  }

  private ReadConsistency when() {
    if (linearizable && (height != null || stale)) {
      throw new InputException("Choose one of --height, --stale and --linearizable.");
    }
    return linearizable ? ReadConsistency.LINEARIZABLE : ReadConsistency.at(height);
  }
}
