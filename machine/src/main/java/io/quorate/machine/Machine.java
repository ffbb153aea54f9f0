package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs one block. */
public final class Machine {
  /** A block may drop this many more old records than it has transactions, so a backlog shrinks. */
  private static final int EXTRA_DROPS = 100;

  private final Block block;
  private final Drill drill;
  private final Overlay overlay;
  private final View books;
  private final StateWire.Chain chain;
  private final StateWire.Head.Builder head;
  private final ChangeLog changes = new ChangeLog();
  private final BlockFuel blockFuel = new BlockFuel();
  private long requestIds;

  private Machine(Trie before, Block block, Drill drill) {
    this.drill = drill;
    this.block = block;
    this.overlay = new Overlay(before);
    this.books = new View(overlay, Meter.unlimited());
    this.chain = rulesOf(before);
    this.head = SystemRecords.head(books.find(SystemKeys.HEAD)).toBuilder();
  }

  /** Any bytes get a result. The state changes if the block has a transaction, and only then. */
  public static Executed execute(Trie before, Block block) {
    return execute(before, block, Drill.NONE);
  }

  public static Executed execute(Trie before, Block block, Drill drill) {
    return block.transactions().isEmpty()
        ? Executed.unchanged(before)
        : new Machine(before, block, drill).run();
  }

  /** Returns the chain's record, unless it asks for rules that this release does not have. */
  public static StateWire.Chain rulesOf(Trie state) {
    StateWire.Chain chain = SystemRecords.chain(state.find(SystemKeys.CHAIN));
    if (chain.getRules() != Genesis.RULES) {
      throw new InputException(
          "The chain runs version %d of the rules, and this release has version %d. Upgrade"
              + " Quorate.",
          chain.getRules(), Genesis.RULES);
    }
    return chain;
  }

  private Executed run() {
    List<TxResult> results = new ArrayList<>();
    for (Bytes transaction : block.transactions()) {
      results.add(run(transaction));
    }
    dropOldRecords();
    Requests.forgetOld(books, block.time(), requestIds + EXTRA_DROPS);
    head.setHeight(block.height())
        .setTime(block.time().toEpochMilli())
        .setChanges(changes.root().toByteString());
    books.put(new Leaf(SystemKeys.HEAD, Bytes.of(head.build())));
    return new Executed(overlay.apply(), results, changes.leaves(), changedValidators());
  }

  /**
   * The net difference, as the engine halts on two updates of one key, or on the removal of a
   * stranger.
   */
  private List<ValidatorSet.Member> changedValidators() {
    Range all = Range.under(SystemKeys.VALIDATORS);
    List<ValidatorSet.Member> changed = new ArrayList<>();
    overlay
        .written()
        .subMap(all.from(), all.to())
        .forEach(
            (key, leaf) -> {
              long power = SystemRecords.power(leaf.orElse(null)).getPower();
              if (power != SystemRecords.power(overlay.base().find(key)).getPower()) {
                changed.add(new ValidatorSet.Member(SystemKeys.member(key), power));
              }
            });
    return changed;
  }

  private TxResult run(Bytes bytes) {
    Transaction transaction;
    try {
      transaction = Transaction.decode(bytes);
    } catch (InputException e) {
      blockFuel.take(Limits.LEAST_FUEL);
      return TxResult.malformed(e);
    }
    // Honest validators refuse such a block. This keeps even a faulty quorum's within a witness's
    // bounds.
    if (!blockFuel.take(transaction.fuel())) {
      return TxResult.refused(Failure.of(Code.BLOCK_FULL));
    }
    return Admission.objection(transaction, chain, books, block.time())
        .map(TxResult::refused)
        .orElseGet(() -> run(transaction));
  }

  private TxResult run(Transaction transaction) {
    PublicKey signer = transaction instanceof Envelope envelope ? envelope.signer() : null;
    Requests requests =
        transaction instanceof Envelope envelope ? new Requests(envelope, block.height()) : null;
    List<Outcome> outcomes = new ArrayList<>();
    long used = 0;
    for (Command command : transaction.commands()) {
      Meter meter = new Meter(command.fuel());
      CommandRun run = new CommandRun(new View(overlay, meter), chain, signer, block);
      Outcome outcome = run.run(command, requests);
      requestIds += command.requestId().isEmpty() || meter.used() == command.fuel() ? 0 : 1;
      if (outcome.failure() == null) {
        changes.add(run.changes(), transaction, outcomes.size());
        outcome = drill.after(outcome, run.changes(), books, block.height());
      }
      outcomes.add(outcome);
      used += meter.used();
    }
    Bytes data = Bytes.EMPTY;
    if (transaction instanceof Envelope envelope) {
      books.put(
          new TxRecord(block.height(), block.time(), envelope.signer(), outcomes)
              .toLeaf(envelope.id()));
      head.setRecords(head.getRecords() + 1);
    } else if (outcomes.get(0).failure() == null) {
      data = transaction.commands().get(0).then().get(0).shown(outcomes.get(0).value());
    }
    Optional<Failure> failure =
        outcomes.stream().flatMap(outcome -> Stream.ofNullable(outcome.failure())).findFirst();
    return new TxResult(
        failure.map(Failure::code).orElse(0),
        data,
        transaction.fuel(),
        used,
        failure.map(Failure::message).orElse(""));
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
      TxId id = TxId.decode(oldest.key().slice(SystemKeys.RECORDS.size(), oldest.key().size()));
      if (!id.isExpiredAt(block.time())) {
        return;
      }
      books.delete(oldest.key());
      head.setRecords(head.getRecords() - 1)
          .setDroppedExpiry(Math.max(head.getDroppedExpiry(), id.expiry()));
    }
  }
}
