package io.quorate.cli.common;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.TreeClient;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that reads one proved state. */
public abstract class ReadAction extends ValueAction {
  @Mixin PastOptions past = new PastOptions();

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

  /** Returns a state of the chosen shard, or of the profile's own chain. */
  public ProvedState state(TreeClient tree, Report report) {
    ProvedState state = consistency().stateOf(tree.main());
    report.height(state);
    return state;
  }

  /** Returns a state of each shard, or of the chosen one, for what they all keep a copy of. */
  protected Collection<ProvedState> everyShard(TreeClient tree, Report report) {
    if (tree.reader().isConfined()) {
      return List.of(state(tree, report));
    }
    return tree.everyShard(consistency());
  }

  /** Returns the states of the shards that some keys are on. */
  protected ConsistentCut cut(
      Function<ReadConsistency, ConsistentCut> read, ReceiptOption receipt, Report report) {
    ConsistentCut cut = read.apply(receipt.provable(consistency()));
    report.height(cut);
    return cut;
  }

  protected ReadConsistency consistency() {
    if (linearizable && (isPast() || stale)) {
      throw new InputException("Choose one of --height, --at, --stale and --linearizable.");
    }
    return linearizable
        ? ReadConsistency.LINEARIZABLE
        : past.moment().map(Moment::consistency).orElse(ReadConsistency.NEWEST);
  }

  protected boolean isPast() {
    return past.moment().isPresent();
  }
}
