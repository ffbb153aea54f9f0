package io.quorate.proxy.shards;

import io.quorate.client.QuorateException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Threads;
import io.quorate.proxy.Writer;
import io.quorate.proxy.Written;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * Sends one signer's commands to wherever their keys are. On one chain it is that chain's {@link
 * Writer}.
 */
public final class TreeWriter implements AutoCloseable {
  private static final int MOST_WAITING = 10_000;
  private static final int PLACE_BYTES = 1_000;

  final Tree tree;
  final SigningKey key;
  final Dispatcher dispatcher;
  final Router router;
  private final Audit audit;
  private final Map<Integer, Writer> writers = new ConcurrentHashMap<>();
  private final Semaphore room = new Semaphore(MOST_WAITING, true);
  private volatile Consumer<Envelope> sendingListener = envelope -> {};
  private volatile boolean closed;

  TreeWriter(Tree tree, SigningKey key, Dispatcher.Policy policy) {
    this.tree = tree;
    this.key = key;
    this.dispatcher = new Dispatcher(tree.shards.numbers(), policy, tree.shards.threads);
    this.audit = new Audit(key, tree.shards.threads);
    this.router = new Router(this);
  }

  /** Returns the command's proved outcome, or throws a {@link QuorateException}. */
  public Written write(Command command) {
    return Threads.await(submit(command));
  }

  /** As {@link #write}, but blocks only while too many commands wait. */
  public CompletableFuture<Written> submit(Command command) {
    if (!tree.isSharded() || (tree.chosen != Tree.ANY && !Router.isMove(command))) {
      return on(tree.chosen).submit(command);
    }
    int places = 1 + Math.min(command.encode().size(), Limits.TRANSACTION_BYTES) / PLACE_BYTES;
    Journey journey = new Journey(this, command);
    room.acquireUninterruptibly(places);
    return journey.begin().whenComplete((written, failure) -> room.release(places)).copy();
  }

  /**
   * Sends puts that need not be applied together, each to its own shard. Ends with a part that
   * failed, if one did. A part whose request id has run and failed before changed nothing then, and
   * goes again under another. Those that were applied are not.
   */
  public CompletableFuture<Written> submitApart(Command puts) {
    if (!tree.isSharded() || tree.chosen != Tree.ANY) {
      return submitUntilNew(puts, 0);
    }
    List<CompletableFuture<Written>> parts =
        router.apart(puts).stream().map(part -> submitUntilNew(part, 0)).toList();
    return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            all ->
                parts.stream()
                    .map(CompletableFuture::join)
                    .min(
                        Comparator.<Written, Boolean>comparing(
                                part -> part.outcome().failure() == null)
                            .thenComparing(part -> part.outcome().firstHeight() == 0))
                    .orElseThrow());
  }

  private CompletableFuture<Written> submitUntilNew(Command part, int failures) {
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

  void sending(Envelope envelope) {
    sendingListener.accept(envelope);
  }

  public Tree tree() {
    return tree;
  }

  /** Returns the writer of the tree's main chain. */
  public Writer main() {
    return on(tree.main().shard());
  }

  Writer on(int shard) {
    Proxy proxy = tree.shards.get(shard);
    Writer writer =
        writers.computeIfAbsent(
            shard,
            unused ->
                proxy.writer(
                    key,
                    flight -> {
                      sending(flight.envelope());
                      if (shard != 0) {
                        audit.follow(proxy, flight);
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
    writers.values().forEach(Writer::close);
    audit.close();
  }
}
