package io.quorate.proxy.chain;

import io.quorate.client.QuorateException;
import io.quorate.machine.FunctionCalls;
import io.quorate.machine.FunctionFuelEstimator;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Fuel;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Permits;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Sends one signer's commands. Those that wait at the same time share an envelope; a lone one goes
 * at once.
 */
public final class ChainWriter implements AutoCloseable {
  // A command takes a permit for each so many bytes or so much fuel. All permits together are
  // 10 MB, or two and a half blocks' fuel, which a cluster runs well within a write's timeout.
  public static final int PERMITS = 10_000;
  public static final int PERMIT_BYTES = 1_000;
  private static final int PERMIT_FUEL = 16_000;
  public static final int FUEL_GROWTH = 16;

  /**
   * While envelopes are in flight, the next waits until this long after the last, unless it is
   * full.
   */
  private static final Duration GATHERING = Duration.ofMillis(20);

  /** While envelopes are in flight, a proof of the signer's rights serves for this long. */
  private static final Duration RIGHTS_LAST = Duration.ofSeconds(1);

  private record Waiting(
      Command command, int size, boolean automatic, CompletableFuture<ProvedWrite> result) {
    Command fuelled(long extra) {
      return automatic && extra > 0
          ? command.withFuel(Math.min(command.fuel() + extra, Limits.TRANSACTION_FUEL))
          : command;
    }
  }

  private final ChainClient chain;
  private final MessageSigner key;
  private final Consumer<PendingEnvelope> journal;
  private final int fuelFactor;
  private final EnvelopeTracker tracker;

  private final Scheduler scheduler;
  private final Queue<Waiting> queue = new LinkedBlockingQueue<>();
  private final Permits room;
  private final FunctionFuelEstimator estimator = new FunctionFuelEstimator();
  private final AtomicBoolean packing = new AtomicBoolean();
  private volatile boolean closed;

  // These belong to whoever is packing.
  private Deadline rightsDue;
  private Deadline gathered;
  private long extraFuel;

  ChainWriter(ChainClient chain, MessageSigner key, Consumer<PendingEnvelope> journal) {
    this.chain = chain;
    this.journal = journal;
    // A shard also looks up each key's location and locks.
    this.fuelFactor = chain.shard() == 0 ? 1 : 2;
    this.key = key;
    this.tracker = new EnvelopeTracker(chain);
    this.scheduler = chain.scheduler();
    this.room = new Permits(scheduler, PERMITS);
    this.rightsDue = scheduler.deadline(Duration.ZERO);
    this.gathered = rightsDue;
  }

  /** Returns the command's proved outcome, or throws a {@link QuorateException}. */
  public ProvedWrite write(Command command) {
    return scheduler.join(submit(command));
  }

  /** Returns the chain's id and the signer's key, within which request ids count. */
  public Bytes identity() {
    return key.publicKey().bytes().append(Bytes.utf8(chain.chainId()));
  }

  /** As {@link #write}, but blocks only while too many commands wait. */
  public CompletableFuture<ProvedWrite> submit(Command command) {
    boolean automatic = command.fuel() == Command.AUTOMATIC;
    Command fuelled =
        automatic
            ? command.withFuel(
                Math.min(
                    fuelFactor * Fuel.estimate(command) + estimator.of(command),
                    Limits.TRANSACTION_FUEL))
            : command;
    int size = sizeOf(fuelled.withFuel(Limits.TRANSACTION_FUEL));
    int permits = 1 + (int) Math.max(size / PERMIT_BYTES, fuelled.fuel() / PERMIT_FUEL);
    room.acquire(permits);
    // A copy, so that a caller who cancels it does not cancel the release.
    return enqueue(fuelled, size, automatic, true)
        .whenComplete((written, failure) -> room.release(permits))
        .copy();
  }

  /**
   * Signs commands that declare their fuel as one envelope, and sends it without waiting for a
   * block.
   */
  public PendingEnvelope send(List<Command> commands) {
    commands.forEach(ChainWriter::sizeOf);
    chain.checkAdmitted(key.publicKey());
    return launch(commands.stream().map(chain.calls().binder(List.of())).toList());
  }

  private PendingEnvelope launch(List<Command> commands) {
    Envelope envelope = chain.sign(commands, key);
    PendingEnvelope pending =
        new PendingEnvelope(
            envelope,
            scheduler.deadline(chain.settings().lifetime()),
            chain.light().profile().seenHeight());
    journal.accept(pending);
    tracker.follow(pending);
    pending.broadcast(chain.nodes());
    return pending;
  }

  /**
   * Waits until a node says that the envelope ran. Nothing proves that: the node may have made it
   * up.
   */
  public Optional<TxRecord> unverifiedRecord(PendingEnvelope pending) {
    Bytes recordKey = SystemKeys.record(pending.envelope().id());
    do {
      try {
        Trie claimed =
            ShownTrie.read(
                chain
                    .nodes()
                    .rpc(chain.nodes().current(), pending.deadline())
                    .prove(OptionalLong.empty(), Ranges.of(Range.only(recordKey)), true));
        Leaf leaf = claimed.find(recordKey);
        if (leaf != null) {
          return Optional.of(TxRecord.read(leaf, claimed.attachment(leaf)))
              .filter(record -> record.outcomes().size() == pending.envelope().commands().size());
        }
      } catch (RuntimeException e) {
        pending.note(NodeProblem.of(chain.nodes().current(), e));
      }
    } while (!pending.isOver() && pending.deadline().pause(Duration.ofMillis(10)));
    return Optional.empty();
  }

  private static int sizeOf(Command command) {
    int size =
        command.encode().size()
            + Envelope.COMMAND_OVERHEAD
            + CallBinder.BYTES_PER_CALL * Set.copyOf(FunctionCalls.in(command)).size();
    Limits.check("The command", size, "bytes", Limits.TRANSACTION_BYTES - Envelope.OVERHEAD);
    return size;
  }

  /**
   * A command that is proved to have run out of fuel changed nothing, so sending it again is safe.
   * So is binding it once more, if its code changed on its way.
   */
  private CompletableFuture<ProvedWrite> enqueue(
      Command command, int size, boolean automatic, boolean first) {
    Waiting waiting = new Waiting(command, size, automatic, new CompletableFuture<>());
    queue.add(waiting);
    if (closed) {
      refuseWaiting();
    }
    beginPacking();
    return waiting
        .result()
        .thenCompose(
            written -> {
              Failure failure = written.outcome().failure();
              if (automatic
                  && failure != null
                  && failure.is(Code.OUT_OF_FUEL)
                  && command.fuel() < Limits.TRANSACTION_FUEL) {
                Command larger =
                    command.withFuel(
                        Math.min(command.fuel() * FUEL_GROWTH, Limits.TRANSACTION_FUEL));
                return enqueue(larger, size, true, first);
              }
              if (first
                  && failure != null
                  && failure.is(Code.CODE_CHANGED)
                  && !command.terms().names(failure.subject())) {
                return enqueue(command, size, automatic, false);
              }
              chain.calls().learn(written);
              estimator.learn(command, written.outcome());
              return CompletableFuture.completedFuture(written);
            });
  }

  private void beginPacking() {
    if (!queue.isEmpty() && packing.compareAndSet(false, true)) {
      scheduler.execute(this::pack);
    }
  }

  private void pack() {
    try {
      while (!queue.isEmpty()) {
        scheduler.join(tracker.room());
        if (tracker.isBusy() && queue.size() <= Limits.ENVELOPE_COMMANDS) {
          gathered.pause(GATHERING);
        }
        Optional.ofNullable(queue.poll()).ifPresent(this::dispatch);
        gathered = scheduler.deadline(GATHERING);
      }
    } finally {
      packing.set(false);
      beginPacking();
    }
  }

  private List<Waiting> takeBatch(Waiting first) {
    List<Waiting> batch = new ArrayList<>(List.of(first));
    long bytes = (long) Envelope.OVERHEAD + first.size();
    long fuel = first.fuelled(extraFuel).fuel();
    for (Waiting next = queue.peek();
        next != null && batch.size() < Limits.ENVELOPE_COMMANDS;
        next = queue.peek()) {
      bytes += next.size();
      fuel += next.fuelled(extraFuel).fuel();
      if (bytes > Limits.TRANSACTION_BYTES
          || fuel > Limits.TRANSACTION_FUEL
          || !queue.remove(next)) {
        break;
      }
      batch.add(next);
    }
    return batch;
  }

  private void dispatch(Waiting first) {
    try {
      chain.checkCurrent();
      if (rightsDue.hasPassed() || !tracker.isBusy()) {
        extraFuel = Fuel.forSums(chain.checkAdmitted(key.publicKey()).beneath().sum());
        rightsDue = scheduler.deadline(RIGHTS_LAST);
      }
    } catch (RuntimeException e) {
      takeBatch(first).forEach(waiting -> waiting.result().completeExceptionally(e));
      return;
    }
    List<Waiting> batch = new ArrayList<>();
    List<Command> commands = new ArrayList<>();
    UnaryOperator<Command> binder = chain.calls().binder(List.of());
    for (Waiting waiting : takeBatch(first)) {
      try {
        commands.add(binder.apply(waiting.fuelled(extraFuel)));
        batch.add(waiting);
      } catch (RuntimeException e) {
        waiting.result().completeExceptionally(e);
      }
    }
    if (!batch.isEmpty()) {
      launch(batch, commands);
    }
  }

  private void launch(List<Waiting> batch, List<Command> commands) {
    try {
      PendingEnvelope pending = launch(commands);
      for (int i = 0; i < batch.size(); i++) {
        Futures.forward(pending.outcome(i), batch.get(i).result());
      }
    } catch (RuntimeException e) {
      batch.forEach(waiting -> waiting.result().completeExceptionally(e));
    }
  }

  private void refuseWaiting() {
    for (Waiting waiting = queue.poll(); waiting != null; waiting = queue.poll()) {
      waiting
          .result()
          .completeExceptionally(
              new IllegalStateException("The writer was closed before the command was sent."));
    }
  }

  /** Ends at once. Writes in flight end as unknown, and those not yet sent are not sent. */
  @Override
  public void close() {
    closed = true;

    tracker.close();
    refuseWaiting();
  }
}
