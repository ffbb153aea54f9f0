package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.quorate.machine.wasm.DeepThread;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs one block. */
public final class Machine {
  /** A block may drop this many more old records than it has transactions, so a backlog shrinks. */
  private static final int EXTRA_DROPS = 100;

  /** A transaction that is refused, or one whose commands are the tasks from an index on. */
  private record Planned(Decoder.Decoded decoded, @Nullable TxResult refusal, int firstTask) {}

  private final Block block;
  private final Drill drill;
  private final Overlay overlay;
  private final MeteredState books;
  private final StateWire.Chain chain;
  private final Rules rules;
  private final StateWire.Head.Builder head;
  private final ChangeLog changes = new ChangeLog();
  private final BlockFuel blockFuel = new BlockFuel();
  private final Set<TxId> admitted = new HashSet<>();
  private final List<Task> tasks = new ArrayList<>();
  private final List<Task.Ran> ran = new ArrayList<>();
  private long requestIds;

  private Machine(Trie before, Block block, Optional<Upgrade> upgrade, Drill drill) {
    this.drill = drill;
    this.block = block;
    this.overlay = new Overlay(before);
    this.books = new MeteredState(overlay, Meter.unlimited());
    this.chain =
        upgrade.map(due -> begin(due, before)).orElseGet(() -> SystemRecords.chainOf(before));
    this.rules = Rules.of(chain.getRules());
    this.head = SystemRecords.head(books.find(SystemKeys.HEAD)).toBuilder();
  }

  /**
   * Any bytes get a result. The state changes if the block has a transaction or begins new rules,
   * and only then.
   */
  public static Executed execute(Trie before, Block block) {
    return execute(before, block, Drill.NONE, Decoder.FORGETFUL, null);
  }

  /** Gives the same with any decoder and any lanes. Without lanes, the commands run in order. */
  public static Executed execute(
      Trie before, Block block, Drill drill, Decoder decoder, @Nullable Lanes lanes) {
    // Only a block whose header asks for it looks for an upgrade, so no other's read proof has to
    // show one.
    Optional<Upgrade> upgrade =
        block.rules() > Rules.V1.version()
                && block.rules() > SystemRecords.chainOf(before).getRules()
            ? Upgrade.dueAt(block.height(), before)
            : Optional.empty();
    return block.transactions().isEmpty() && upgrade.isEmpty()
        ? Executed.unchanged(before)
        : DeepThread.call(() -> new Machine(before, block, upgrade, drill).run(decoder, lanes));
  }

  /** Records that this block begins new rules, and returns the chain's new record. */
  private StateWire.Chain begin(Upgrade upgrade, Trie before) {
    StateWire.Chain upgraded =
        SystemRecords.chainOf(before).toBuilder()
            .setRules(upgrade.rules())
            .setRulesSince(block.height())
            .build();
    books.put(new Leaf(SystemKeys.CHAIN, Bytes.of(upgraded)));
    Upgrade.allIn(before).stream()
        .map(Upgrade::order)
        .forEach(order -> books.delete(SystemKeys.grant(order.holder(), order.prefix())));
    return upgraded;
  }

  private Executed run(Decoder decoder, @Nullable Lanes lanes) {
    List<Planned> plans = new ArrayList<>();
    for (Decoder.Decoded decoded :
        block.transactions().parallelStream()
            .map(bytes -> decoder.take(bytes).under(rules))
            .map(Machine::checked)
            .toList()) {
      int firstTask = tasks.size();
      plans.add(new Planned(decoded, admit(decoded), firstTask));
    }
    if (lanes == null) {
      tasks.forEach(task -> done(task, task.run(overlay)));
    } else {
      lanes.run(tasks, overlay, this::done);
    }
    List<TxResult> results = plans.stream().map(this::conclude).toList();
    dropOldRecords();
    Requests.forgetOld(books, block.time(), requestIds + EXTRA_DROPS);
    if (chain.getShard() != 0) {
      Participant.dropExpiredMarks(books, block.time(), (long) plans.size() + EXTRA_DROPS);
    }
    List<Leaf> changed = changes.leaves();
    head.setHeight(block.height())
        .setTime(block.time().toEpochMilli())
        .setChanges(changed.isEmpty() ? ByteString.EMPTY : Trie.of(changed).hash().toByteString());
    books.put(new Leaf(SystemKeys.HEAD, Bytes.of(head.build())));
    List<ValidatorSet.Member> validators = changedValidators();
    return new Executed(overlay.apply(block.height()), results, changed, validators);
  }

  /** An envelope remembers the answer, so its admission finds the signature checked. */
  private static Decoder.Decoded checked(Decoder.Decoded decoded) {
    if (decoded.transaction() instanceof Envelope envelope) {
      var unused = envelope.isSigned();
    }
    return decoded;
  }

  /** Adds a transaction's commands to the tasks, or returns why not. No command can change that. */
  private @Nullable TxResult admit(Decoder.Decoded decoded) {
    boolean fits = blockFuel.take(decoded.weight(rules));
    Transaction transaction = decoded.transaction();
    if (transaction == null) {
      return TxResult.malformed(decoded.fault());
    }
    // Honest validators refuse a block that is too full. This keeps even a faulty quorum's within a
    // read proof's bounds.
    Optional<Failure> objection =
        !fits
            ? Optional.of(Failure.of(Code.BLOCK_FULL))
            : transaction instanceof ShardStep
                ? Optional.empty()
                : Admission.alone(transaction, chain, books, block.time());
    if (objection.isPresent() || transaction instanceof ShardStep) {
      return objection.map(TxResult::refused).orElse(null);
    }
    if (transaction instanceof Envelope envelope && !admitted.add(envelope.id())) {
      return TxResult.refused(Failure.of(Code.REPEATED));
    }
    int index = 0;
    for (Command command : transaction.commands()) {
      tasks.add(new Task(transaction, index++, command, chain, block));
    }
    return null;
  }

  private void done(Task task, Task.Ran result) {
    requestIds +=
        task.command().requestId().isEmpty() || result.fuel() == task.command().fuel() ? 0 : 1;
    changes.add(result.changes(), ChangeLog.Author.of(task.transaction(), task.index()));
    ran.add(
        new Task.Ran(
            drill.after(result.outcome(), result.changes(), books, block.height()),
            result.fuel(),
            List.of()));
  }

  private TxResult conclude(Planned plan) {
    if (plan.refusal() != null) {
      return plan.refusal();
    }
    Transaction transaction = requireNonNull(plan.decoded().transaction());
    if (transaction instanceof ShardStep step) {
      return take(step);
    }
    List<Outcome> outcomes = new ArrayList<>();
    Failure failure = null;
    long used = 0;
    for (Task.Ran command :
        ran.subList(plan.firstTask(), plan.firstTask() + transaction.commands().size())) {
      outcomes.add(command.outcome());
      failure = failure == null ? command.outcome().failure() : failure;
      used += command.fuel();
    }
    Bytes data = Bytes.EMPTY;
    if (transaction instanceof Envelope envelope) {
      books.put(
          new TxRecord(block.height(), block.time(), envelope.signer(), outcomes)
              .toLeaf(envelope.id()));
      head.setRecords(head.getRecords() + 1);
    } else if (failure == null) {
      data = transaction.commands().get(0).then().get(0).shown(outcomes.get(0).value());
    }
    return failure == null
        ? new TxResult(0, data, transaction.fuel(), used, "")
        : new TxResult(failure.code(), data, transaction.fuel(), used, failure.message());
  }

  /** Steps run in their order, after all of the block's other commands. */
  private TxResult take(ShardStep step) {
    StepRun run = new StepRun(step, chain, block, overlay, changes);
    Optional<Failure> refusal = run.run(true);
    if (run.recorded()) {
      head.setRecords(head.getRecords() + 1);
      requestIds++;
    }
    return refusal
        .map(TxResult::refused)
        .orElseGet(() -> new TxResult(0, Bytes.EMPTY, step.fuel(), run.fuelUsed(), ""));
  }

  /**
   * The net difference, as the engine halts on two updates of one key, or on the removal of a
   * stranger.
   */
  private List<ValidatorSet.Member> changedValidators() {
    List<ValidatorSet.Member> changed = new ArrayList<>();
    overlay
        .written(Range.under(SystemKeys.VALIDATORS))
        .forEach(
            (key, cell) -> {
              long power = SystemRecords.power(cell.leaf()).getPower();
              if (power != SystemRecords.power(overlay.base().find(key)).getPower()) {
                changed.add(new ValidatorSet.Member(SystemKeys.member(key), power));
              }
            });
    return changed;
  }

  /** Only an expired record goes: until then it is what stops its envelope from running again. */
  private void dropOldRecords() {
    long surplus = head.getRecords() - Limits.RECORDS_KEPT;
    long most = Math.min(surplus, (long) block.transactions().size() + EXTRA_DROPS);
    if (most <= 0) {
      return;
    }
    for (Leaf oldest :
        books.scan(
            Range.under(SystemKeys.RECORDS),
            Math.min(most, Limits.BLOCK_FUEL / Limits.LEAST_FUEL))) {
      TxId id = SystemKeys.idIn(oldest);
      if (!id.isExpiredAt(block.time())) {
        return;
      }
      books.delete(oldest.key());
      head.setRecords(head.getRecords() - 1)
          .setDroppedExpiry(Math.max(head.getDroppedExpiry(), id.expiry()));
    }
  }
}
