package io.quorate.client;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.CommandId;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.runtime.Threads;
import io.quorate.proxy.tree.ReadConsistency;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWatch;
import io.quorate.proxy.tree.TreeWriter;
import io.quorate.proxy.tree.WriteStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client that verifies every answer. It is safe for many threads, and one is enough for a
 * program: writes that wait at the same moment share one signed envelope.
 *
 * <pre>{@code
 * try (Quorate quorate = Quorate.builder().connect()) {
 *   quorate.put("a/b", "10");
 *   Optional<Bytes> value = quorate.get("a/b");
 * }
 * }</pre>
 *
 * <p>A request that fails throws a {@link QuorateException}, and bad input an {@link
 * InputException}. A future fails with the same. Its callbacks run on a thread of the client's own,
 * and may block.
 */
public final class Quorate implements AutoCloseable {
  private static final int READS_AT_ONCE = 64;

  private final TreeClient tree;
  private final Dispatcher.Policy policy;
  private final Supplier<SigningKey> key;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> Threads.daemon("quorate-client", task));
  private final Semaphore reads = new Semaphore(READS_AT_ONCE);
  private @Nullable TreeWriter writer;

  private Quorate(TreeClient tree, Dispatcher.Policy policy, Supplier<SigningKey> key) {
    this.tree = tree;
    this.policy = policy;
    this.key = key;
  }

  /**
   * Returns a builder that starts from what the command line would use: the current profile under
   * {@code QUORATE_HOME}.
   */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Returns the newest state. It includes every write that anybody finished before this call,
   * unless the builder chose {@linkplain Builder#stale stale reads}.
   */
  public View read() {
    return new View(tree, ReadConsistency.NEWEST);
  }

  /**
   * Returns the state after a block. With shards, that is a block of the shard that has the keys
   * asked for.
   */
  public View readAt(long height) {
    return new View(tree, ReadConsistency.at(height));
  }

  /** As {@link #read}, but includes every finished write even if the builder chose stale reads. */
  public View readLinearizable() {
    return new View(tree, ReadConsistency.LINEARIZABLE);
  }

  /**
   * Returns a key's newest value, or empty if it is proved to have none. Callers that wait at the
   * same moment share one proof.
   */
  public Optional<Bytes> get(String key) {
    checkOpen();
    try {
      return tree.get(KeyPath.parse(key)).get();
    } catch (ExecutionException e) {
      throw Threads.cause(requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnreachableException("The read was interrupted.");
    }
  }

  /** Puts any question to the newest state. It blocks while 64 such reads are under way. */
  public <T> CompletableFuture<T> readAsync(Function<View, T> question) {
    checkOpen();
    reads.acquireUninterruptibly();
    return CompletableFuture.supplyAsync(
            () -> {
              try {
                return question.apply(read());
              } finally {
                reads.release();
              }
            },
            threads)
        .copy();
  }

  /** Stores text, and returns once that is proved. */
  @CanIgnoreReturnValue
  public WriteResult put(String key, String value) {
    return write(Txn.create().put(key, value));
  }

  /**
   * Applies a transaction, and returns once its outcome is proved.
   *
   * @throws RejectedException if it is proved to have changed nothing
   * @throws OutcomeUnknownException if it was sent and nothing is proved yet. With a {@linkplain
   *     Txn#requestId request id} it is safe to repeat
   */
  @CanIgnoreReturnValue
  public WriteResult write(Txn txn) {
    return resultOf(writer().write(txn.command()));
  }

  /**
   * As {@link #write}. It blocks only while the client has as much under way as the cluster can
   * take in time. Writes that are under way together may run in any order.
   */
  public CompletableFuture<WriteResult> writeAsync(Txn txn) {
    CompletableFuture<WriteResult> result = new CompletableFuture<>();
    var unused =
        writer()
            .submit(txn.command())
            .thenApply(Quorate::resultOf)
            .whenComplete(
                (written, failure) -> {
                  Runnable complete =
                      failure == null
                          ? () -> result.complete(written)
                          : () ->
                              result.completeExceptionally(
                                  requireNonNullElse(failure.getCause(), failure));
                  try {
                    threads.execute(complete);
                  } catch (java.util.concurrent.RejectedExecutionException closed) {
                    complete.run();
                  }
                });
    return result;
  }

  /**
   * Proves what became of a write: its result, or empty if it never ran and never will.
   *
   * @throws RejectedException if it ran and failed
   * @throws OutcomeUnknownException if it may still run, or was too long ago to tell
   * @throws InputException if there is no record of it, and it may be another chain's
   */
  public Optional<WriteResult> result(String id) {
    WriteStatus status = WriteStatus.find(tree, CommandId.parse(id));
    if (status.fate() instanceof Fate.Ran ran) {
      return Optional.of(
          WriteResult.of(
              status.id().withoutChain(),
              ran.record().height(),
              ran.record().outcome(status.id())));
    }
    if (status.fate() != Fate.Missing.NEVER) {
      throw new OutcomeUnknownException(status.id(), null, status.absence());
    }
    return Optional.empty();
  }

  /**
   * Returns a receipt that shows a write's command, result, signer and time, and no other caller's.
   */
  public Receipt receipt(String id) {
    return new Receipt(WriteStatus.find(tree, CommandId.parse(id)).receipt());
  }

  /**
   * Watches a key and all beneath it, from a height on. To see what follows a {@link View}, give
   * its height plus one.
   */
  public Watch watch(String prefix, long fromHeight) {
    checkOpen();
    return TreeWatch.from(tree, KeyPath.parse(prefix), fromHeight);
  }

  /** Watches a key and all beneath it, from now on. */
  public Watch watch(String prefix) {
    checkOpen();
    return TreeWatch.from(tree, KeyPath.parse(prefix), null);
  }

  /** Ends at once. Writes under way end as unknown, and watches end. */
  @Override
  public synchronized void close() {
    if (writer != null) {
      writer.close();
    }
    tree.close();
    threads.shutdown();
  }

  private synchronized TreeWriter writer() {
    checkOpen();
    if (writer == null) {
      writer = tree.writer(key.get(), policy);
    }
    return writer;
  }

  private void checkOpen() {
    if (tree.main().isClosed()) {
      throw new IllegalStateException("The client is closed.");
    }
  }

  private static WriteResult resultOf(ProvedWrite written) {
    return WriteResult.of(written.id(), written.height(), written.outcome());
  }

  /** Says which chain to trust, and how to reach it. */
  public static final class Builder {
    private Home home = Home.fromEnvironment();
    private @Nullable String profile;
    private @Nullable Path genesis;
    private @Nullable String key;
    private ClientSettings settings = ClientSettings.DEFAULT;
    private List<NodeAddress> directory = List.of();
    private int shard = TreeClient.ANY;
    private Dispatcher.Policy policy = Dispatcher.Policy.USUAL;

    private Builder() {}

    /** Keeps profiles and keys in this folder. */
    @CanIgnoreReturnValue
    public Builder home(Path folder) {
      home = new Home(folder.toAbsolutePath());
      return this;
    }

    /** Uses this profile, not the current one. */
    @CanIgnoreReturnValue
    public Builder profile(String name) {
      profile = name;
      return this;
    }

    /**
     * Makes the profile from this genesis file if there is none. One that is there must be of the
     * same chain.
     */
    @CanIgnoreReturnValue
    public Builder genesis(Path file) {
      genesis = file;
      return this;
    }

    /** Asks only these nodes, each {@code HOST:PORT} or a URL. */
    @CanIgnoreReturnValue
    public Builder nodes(String... addresses) {
      settings = settings.withNodes(NodeAddress.parse(List.of(addresses)));
      return this;
    }

    /** Signs with this key, not the profile's or the home's only one. */
    @CanIgnoreReturnValue
    public Builder key(String name) {
      key = name;
      return this;
    }

    /**
     * Sets how long a read or one page may take, and how long a write lives. The default is 10 s. A
     * write that has not run by then may take 25 s more, until the chain proves that it never will.
     */
    @CanIgnoreReturnValue
    public Builder timeout(Duration wait) {
      settings = settings.withTimeout(wait);
      return this;
    }

    /**
     * Lets reads take any state of at most the {@linkplain #maxAge maximum age}. They may then miss
     * other clients' writes, but need no quorum.
     */
    @CanIgnoreReturnValue
    public Builder stale() {
      settings = settings.withStale(true);
      return this;
    }

    /** Sets how old the signed header under a stale read may be. The default is 60 s. */
    @CanIgnoreReturnValue
    public Builder maxAge(Duration age) {
      settings = settings.withMaxAge(age);
      return this;
    }

    /**
     * Finds nodes through these aggregators, which the profile then keeps. It is of no use together
     * with {@link #nodes}.
     */
    @CanIgnoreReturnValue
    public Builder directory(String... addresses) {
      directory = NodeAddress.parse(List.of(addresses));
      return this;
    }

    /** Keeps to one shard, whose nodes those of {@link #nodes} then are. */
    @CanIgnoreReturnValue
    public Builder shard(int number) {
      shard = number;
      return this;
    }

    /**
     * Sets how work that any shard can do is spread: {@code signals} (the default), {@code
     * shortest} or {@code round-robin}.
     */
    @CanIgnoreReturnValue
    public Builder dispatch(String name) {
      policy = Dispatcher.Policy.parse(name);
      return this;
    }

    /**
     * Returns the client. No node is asked until the first request, unless a new profile must learn
     * of the Judge, or the tree's shards are not known yet.
     */
    public Quorate connect() {
      Home chosen = home;
      String name = profile != null ? profile : chosen.currentProfile();
      if (genesis != null) {
        Trust trust = GenesisFile.trust(genesis);
        if (!Files.exists(chosen.profile(name))) {
          Profile fresh =
              Profile.fresh(settings.nodes(), null, trust)
                  .finding(directory)
                  .judgedBy(GenesisFile.judge(genesis));
          try (NodePool asked = NodePool.of(fresh, settings.timeout())) {
            fresh
                .judgedBy(fresh.safeguards().judge() == null ? asked.judge() : null)
                .write(chosen.profile(name));
          }
        } else if (!Profile.read(chosen.profile(name)).isOf(trust)) {
          throw new InputException(
              "The profile '%s' trusts another chain than %s. Name another profile, or move this"
                  + " one with 'quorate trust'.",
              name, genesis);
        }
        new ShardProfiles(chosen.profile(name)).write(GenesisFile.shards(genesis));
      }
      Path file = chosen.existingProfile(name);
      if (!directory.isEmpty()) {
        Profile.update(file, known -> known.finding(directory));
      }
      String named = key != null ? key : Profile.read(file).key();
      return new Quorate(
          TreeClient.open(file, settings, shard), policy, () -> chosen.signingKey(named));
    }
  }
}
