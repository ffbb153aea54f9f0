package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.quorate.protocol.Rules;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Runs one step. It is first checked, which only reads, and then applied, which cannot fail. Work
 * that may be large is done in parts, for as long as the fuel lasts.
 */
final class StepRun {
  final ShardStep step;
  final StateWire.Chain chain;
  final Rules rules;
  final Block block;

  /** For the check. */
  final MeteredState view;

  /** For writing the few records that the check has read. */
  final MeteredState books;

  private final Overlay overlay;
  private final ChangeLog changes;
  private long commandFuel;
  private boolean recorded;

  StepRun(ShardStep step, StateWire.Chain chain, Block block, Overlay overlay, ChangeLog changes) {
    this.step = step;
    this.chain = chain;
    this.rules = Rules.of(chain.getRules());
    this.block = block;
    this.overlay = overlay;
    this.changes = changes;
    this.view = new MeteredState(overlay, new Meter(step.work()));
    this.books = new MeteredState(overlay, Meter.unlimited());
  }

  /** Returns why the step is refused. Otherwise it is applied, if that is asked for. */
  Optional<Failure> run(boolean apply) {
    Runnable effect;
    try {
      require(chain.getShard() != 0);
      effect =
          switch (step.kind()) {
            case PREPARE -> new Participant(this).prepare();
            case FINISH -> new Participant(this).finish();
            case DECIDE -> new Coordinator(this).decide();
            case ABORT -> new Coordinator(this).abort();
            case FORGET -> new Coordinator(this).forget();
            case RECEIVE -> new MoveSteps(this).receive();
            case LEARN -> new MoveSteps(this).learn();
            case FOLLOW -> follow();
          };
    } catch (CommandFailure e) {
      return Optional.of(e.failure());
    }
    if (apply) {
      effect.run();
    }
    return Optional.empty();
  }

  /** Takes note of another shard's new validators, so that its retired keys count here no more. */
  private Runnable follow() {
    VerifiedEvidence said = verifiedEvidence();
    require(
        said.setSince()
            > SystemRecords.peer(requireNonNull(view.find(SystemKeys.peer(said.shard())))).from());
    return () -> said.note(books);
  }

  static void require(boolean due) {
    if (!due) {
      throw new CommandFailure(Code.NOTHING_TO_DO, "");
    }
  }

  /** Checks the step's one piece of evidence, which must be of another shard. */
  VerifiedEvidence verifiedEvidence() {
    VerifiedEvidence said = VerifiedEvidence.inStep(step.evidence().get(0), view, rules);
    require(said.shard() != chain.getShard());
    return said;
  }

  /** Returns a view that has the fuel of the step's envelope. */
  MeteredState forCommand() {
    return new MeteredState(overlay, new Meter(step.subject().fuel()));
  }

  void spent(MeteredState command) {
    commandFuel += command.meter().used();
  }

  /**
   * Does one part of the work, on a tree without rights or locks. Returns false, having done
   * nothing, once the fuel is gone.
   */
  boolean part(BiConsumer<MeteredState, KeyTree> work) {
    MeteredState part = new MeteredState(overlay, view.meter());
    try {
      work.accept(part, KeyTree.unchecked(part, block.height()));
      return true;
    } catch (CommandFailure outOfFuel) {
      part.undo();
      return false;
    }
  }

  void log(List<ChangeLog.Change> made, ByteString signer, TxId id) {
    changes.add(made, new ChangeLog.Author(signer, id.bytes(), 0));
  }

  void record(Envelope envelope, Outcome outcome) {
    books.put(
        new TxRecord(block.height(), block.time(), envelope.signer(), List.of(outcome))
            .toLeaf(envelope.id()));
    recorded = true;
  }

  /** Whether it left the record of an envelope. */
  boolean recorded() {
    return recorded;
  }

  long fuelUsed() {
    return view.meter().used() + commandFuel;
  }
}
