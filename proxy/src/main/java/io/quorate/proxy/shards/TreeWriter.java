package io.quorate.proxy.shards;

import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.tx.Command;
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
   * failed, if one did.
   */
  public CompletableFuture<Written> submitApart(Command puts) {
    if (!tree.isSharded() || tree.chosen != Tree.ANY) {
      return submit(puts);
    }
    List<CompletableFuture<Written>> parts = router.apart(puts).stream().map(this::submit).toList();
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

  /** Returns the choice of states that hold all that was done before the read. */
  public When linearizable() {
    return new When(proxy -> on(proxy.shard()).barrier(), false, false);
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
                shard == 0
                    ? proxy.writer(key)
                    : proxy.writer(key, flight -> audit.follow(proxy, flight)));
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
