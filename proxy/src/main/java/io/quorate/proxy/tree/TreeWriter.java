package io.quorate.proxy.tree;

import io.quorate.client.QuorateException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.runtime.Threads;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * Sends one signer's commands to wherever their keys are. On one chain it is that chain's {@link
 * ChainWriter}.
 */
public final class TreeWriter implements AutoCloseable {
  private static final int MOST_WAITING = 10_000;
  private static final int PLACE_BYTES = 1_000;

  public final TreeClient tree;
  public final SigningKey key;
  public final Dispatcher dispatcher;
  public final CommandRouter router;
  private final DropDetector audit;
  private final Map<Integer, ChainWriter> writers = new ConcurrentHashMap<>();
  private final Semaphore room = new Semaphore(MOST_WAITING, true);
  private volatile Consumer<Envelope> sendingListener = envelope -> {};
  private volatile boolean closed;

  public TreeWriter(TreeClient tree, SigningKey key, Dispatcher.Policy policy) {
    this.tree = tree;
    this.key = key;
    this.dispatcher = new Dispatcher(tree.shards.numbers(), policy, tree.shards.threads);
    this.audit = new DropDetector(key, tree.shards.threads);
    this.router = new CommandRouter(this);
  }

  /** Returns the command's proved outcome, or throws a {@link QuorateException}. */
  public ProvedWrite write(Command command) {
    return Threads.await(submit(command));
  }

  /** As {@link #write}, but blocks only while too many commands wait. */
  public CompletableFuture<ProvedWrite> submit(Command command) {
    if (!tree.isSharded() || (tree.chosen != TreeClient.ANY && !CommandRouter.isMove(command))) {
      return on(tree.chosen).submit(command);
    }
    int locations = 1 + Math.min(command.encode().size(), Limits.TRANSACTION_BYTES) / PLACE_BYTES;
    RoutedCommand routed = new RoutedCommand(this, command);
    room.acquireUninterruptibly(locations);
    return routed.begin().whenComplete((written, failure) -> room.release(locations)).copy();
  }

  /**
   * Sends puts that need not be applied together, each to its own shard. Ends with a part that
   * failed, if one did. A part whose request id has run and failed before changed nothing then, and
   * goes again under another. Those that were applied are not.
   */
  public CompletableFuture<ProvedWrite> submitApart(Command puts) {
    if (!tree.isSharded() || tree.chosen != TreeClient.ANY) {
      return submitUntilNew(puts, 0);
    }
    List<CompletableFuture<ProvedWrite>> parts =
        router.apart(puts).stream().map(part -> submitUntilNew(part, 0)).toList();
    return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            all ->
                parts.stream()
                    .map(CompletableFuture::join)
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
            tree.shards.threads);
  }

  /** Shows each envelope to the listener before it is sent. */
  public void onSending(Consumer<Envelope> listener) {
    sendingListener = listener;
  }

  public void sending(Envelope envelope) {
    sendingListener.accept(envelope);
  }

  public TreeClient tree() {
    return tree;
  }

  /** Returns the writer of the tree's main chain. */
  public ChainWriter main() {
    return on(tree.main().shard());
  }

  public ChainWriter on(int shard) {
    ChainClient chain = tree.shards.get(shard);
    ChainWriter writer =
        writers.computeIfAbsent(
            shard,
            unused ->
                chain.writer(
                    key,
                    pending -> {
                      sending(pending.envelope());
                      if (shard != 0) {
                        audit.follow(chain, pending);
                      }
                    }));
    if (closed) {
      writer.close();
    }
    return writer;
  }

  @Override
  public void close() {
    closed = true;
    writers.values().forEach(ChainWriter::close);
    audit.close();
  }
}
