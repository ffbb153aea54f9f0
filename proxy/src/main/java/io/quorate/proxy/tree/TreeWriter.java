package io.quorate.proxy.tree;

import io.quorate.client.QuorateException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.PendingEnvelope;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.UnknownOutcome;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.routing.CommandRouter;
import io.quorate.proxy.routing.RoutedCommand;
import io.quorate.proxy.routing.ShardWriters;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Permits;
import io.quorate.proxy.runtime.Scheduler;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Sends one signer's commands to wherever their keys are. */
public final class TreeWriter implements AutoCloseable {
  /**
   * A write that has been sent.
   *
   * @param unverifiedRecord a node's word that it was applied, which nothing proves
   * @param outcome waits for the proved outcome
   */
  public record Sent(
      CommandId id, Optional<TxRecord> unverifiedRecord, Supplier<ProvedWrite> outcome) {}

  private final TreeClient tree;
  private final Scheduler scheduler;
  private final ShardWriters writers;
  private final CommandRouter router;
  private final Permits room;

  TreeWriter(TreeClient tree, MessageSigner key, Dispatcher.Policy policy) {
    this.tree = tree;
    this.scheduler = tree.main().scheduler();
    this.writers = new ShardWriters(tree.shards(), key);
    this.router =
        new CommandRouter(
            tree.shards(),
            tree.shardMap(),
            tree.reader(),
            writers,
            new Dispatcher(tree.shards().numbers(), policy, tree.shards().environment()));
    this.room = new Permits(scheduler, ChainWriter.PERMITS);
  }

  /** Returns the command's proved outcome, or throws a {@link QuorateException}. */
  public ProvedWrite write(Command command) {
    return scheduler.join(submit(command));
  }

  /** As {@link #write}, but blocks only while too many commands wait. */
  public CompletableFuture<ProvedWrite> submit(Command command) {
    if (ModuleUpload.isNeededBy(command)) {
      return scheduler.async(() -> new ModuleUpload(this).write(command));
    }
    if (tree.reader().isConfined()
        && command.then().stream().noneMatch(Statement.Move.class::isInstance)) {
      return main().submit(command);
    }
    int permits =
        1 + Math.min(command.encode().size(), Limits.TRANSACTION_BYTES) / ChainWriter.PERMIT_BYTES;
    RoutedCommand routed = new RoutedCommand(router, command, tree.main());
    room.acquire(permits);
    return routed.begin().whenComplete((written, failure) -> room.release(permits)).copy();
  }

  /**
   * Sends a command that declares its fuel, and waits only for a node's word on it. With shards it
   * waits for the proof, as nothing else shows that it has reached the right one.
   */
  public Sent send(Command command) {
    if (tree.isSharded()) {
      ProvedWrite written = write(command);
      return new Sent(written.id(), Optional.empty(), () -> written);
    }
    PendingEnvelope pending = main().send(List.of(command));
    // A node's word that the command failed is never passed on: the proof is awaited instead.
    return new Sent(
        UnknownOutcome.id(pending.envelope(), 0),
        main()
            .unverifiedRecord(pending)
            .filter(record -> record.outcomes().get(0).failure() == null),
        () -> scheduler.join(pending.outcome(0)));
  }

  /**
   * Sends puts that need not be applied together, each to its own shard. Ends with a part that
   * failed, if one did. A part whose request id has run and failed before changed nothing then, and
   * goes again under another. Those that were applied are not.
   */
  public CompletableFuture<ProvedWrite> submitApart(Command puts) {
    List<CompletableFuture<ProvedWrite>> parts =
        (tree.reader().isConfined() ? List.of(puts) : router.apart(puts, tree.main()))
            .stream().map(part -> submitUntilNew(part, 0)).toList();
    return Futures.all(parts)
        .thenApply(
            all ->
                parts.stream()
                    .map(scheduler::join)
                    .min(
                        Comparator.<ProvedWrite, Boolean>comparing(
                                part -> part.outcome().failure() == null)
                            .thenComparing(part -> part.outcome().firstHeight() == 0))
                    .orElseThrow());
  }

  private CompletableFuture<ProvedWrite> submitUntilNew(Command part, int failures) {
    return submit(
            failures == 0 ? part : part.withRequestId(part.requestId() + " again " + failures))
        .thenComposeAsync(
            written ->
                written.outcome().failure() != null && written.outcome().firstHeight() > 0
                    ? submitUntilNew(part, failures + 1)
                    : CompletableFuture.completedFuture(written),
            scheduler);
  }

  /** Shows each envelope to the listener before it is sent. */
  public void onSending(Consumer<Envelope> listener) {
    writers.onSending(listener);
  }

  public PublicKey signer() {
    return writers.signer();
  }

  public TreeClient tree() {
    return tree;
  }

  /** Returns the writer of the tree's main chain. */
  public ChainWriter main() {
    return on(tree.main().shard());
  }

  ChainWriter on(int shard) {
    return writers.on(shard);
  }

  @Override
  public void close() {
    writers.close();
  }
}
