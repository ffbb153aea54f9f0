package io.quorate.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.tx.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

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
public abstract class Quorate implements AutoCloseable {
  /** Only Quorate implements this class. */
  protected Quorate() {}

  /** Returns what an implementation sends for a transaction. */
  protected static Command commandOf(Txn txn) {
    return txn.command();
  }

  /** Returns what an implementation sends for a job. */
  protected static Command commandOf(JobRequest request) {
    return request.command();
  }

  /**
   * Returns a builder that starts from what the command line would use: the current profile under
   * {@code QUORATE_HOME}.
   */
  public static Builder builder() {
    // Through a service, so that the API depends on nothing that implements it.
    return ServiceLoader.load(Builder.class, Builder.class.getClassLoader()).iterator().next();
  }

  /**
   * Returns the newest state. It includes every write that anybody finished before this call,
   * unless the builder chose {@linkplain Builder#stale stale reads}.
   */
  public abstract View read();

  /**
   * Returns the state after a block. With shards, that is a block of the shard that has the keys
   * asked for.
   */
  public abstract View readAt(long height);

  /** Returns the last state at or before a time. With shards, that is one state of each. */
  public abstract View readAt(Instant time);

  /** As {@link #read}, but includes every finished write even if the builder chose stale reads. */
  public abstract View readLinearizable();

  /**
   * Returns a key's newest value, or empty if it is proved to have none. Callers that wait at the
   * same moment share one proof.
   */
  public abstract Optional<Bytes> get(String key);

  /** Puts any question to the newest state. It blocks while 64 such reads are under way. */
  public abstract <T> CompletableFuture<T> readAsync(Function<View, T> question);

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
  public abstract WriteResult write(Txn txn);

  /**
   * Deletes a key's value and all beneath it, and returns how many values that were. A subtree that
   * is too large for one transaction goes in several. That is not atomic, and if it throws, some
   * keys may be gone: call it again. {@link Txn#deleteTree} is always atomic.
   */
  @CanIgnoreReturnValue
  public abstract long deleteInSteps(String key);

  /**
   * As {@link #write}. It blocks only while the client has as much under way as the cluster can
   * take in time. Writes that are under way together may run in any order.
   */
  public abstract CompletableFuture<WriteResult> writeAsync(Txn txn);

  /**
   * Proves what became of a write: its result, or empty if it never ran and never will.
   *
   * @throws RejectedException if it ran and failed
   * @throws OutcomeUnknownException if it may still run, or was too long ago to tell
   * @throws InputException if there is no record of it, and it may be another chain's
   */
  public abstract Optional<WriteResult> result(String id);

  /**
   * Returns a receipt that shows a write's command, result, signer and time, and no other caller's.
   */
  public abstract Receipt receipt(String id);

  /**
   * Submits a job and waits until it has ended, however long that takes.
   *
   * @throws RejectedException if it ended without a result, or that could not be stored at its key
   * @throws OutcomeUnknownException if it was submitted, and no node showed its end. That has the
   *     job's id
   */
  public abstract Job runJob(JobRequest request);

  /** Queues a job, and returns its id once that is proved. It throws as {@link #write} does. */
  public abstract String submitJob(JobRequest request);

  /** Returns a job as it is now, or empty if there is proved to be none with this id. */
  public abstract Optional<Job> job(String id);

  /**
   * Waits until a job has ended, and returns it. It goes on waiting while the nodes restart.
   *
   * @throws OutcomeUnknownException if the time runs out first. The job goes on
   * @throws InputException if there is no such job
   */
  public abstract Job awaitJob(String id, Duration most);

  /** Returns the pending jobs and so many of the newest, the newest first. */
  public abstract List<Job> jobs(int newest);

  /**
   * Ends a pending job. Only its submitter and the admins may.
   *
   * @throws RejectedException if it has ended already
   */
  public abstract void cancelJob(String id);

  /** Returns a receipt that shows a job's code, arguments, input and outcome. */
  public abstract Receipt jobReceipt(String id);

  /**
   * Watches a key and all beneath it, from a height on. To see what follows a {@link View}, give
   * its height plus one.
   */
  public abstract Watch watch(String prefix, long fromHeight);

  /** Watches a key and all beneath it, from now on. */
  public abstract Watch watch(String prefix);

  /** Ends at once. Writes under way end as unknown, and watches end. */
  @Override
  public abstract void close();

  /** Says which chain to trust, and how to reach it. */
  public abstract static class Builder {

    /** Only Quorate implements this class. */
    protected Builder() {}

    /** Keeps profiles and keys in this folder. */
    @CanIgnoreReturnValue
    public abstract Builder home(Path folder);

    /** Uses this profile, not the current one. */
    @CanIgnoreReturnValue
    public abstract Builder profile(String name);

    /**
     * Makes the profile from this genesis file if there is none. One that is there must be of the
     * same chain.
     */
    @CanIgnoreReturnValue
    public abstract Builder genesis(Path file);

    /** Asks only these nodes, each {@code HOST:PORT} or a URL. */
    @CanIgnoreReturnValue
    public abstract Builder nodes(String... addresses);

    /** Signs with this key, not the profile's or the home's only one. */
    @CanIgnoreReturnValue
    public abstract Builder key(String name);

    /** Signs with a key that is kept elsewhere, in place of one in the home. */
    @CanIgnoreReturnValue
    public abstract Builder signer(Signer signer);

    /**
     * Sets how long a read or one page may take, and how long a write lives. The default is 10 s. A
     * write that has not run by then may take 25 s more, until the chain proves that it never will.
     */
    @CanIgnoreReturnValue
    public abstract Builder timeout(Duration wait);

    /**
     * Lets reads take any state of at most the {@linkplain #maxAge maximum age}. They may then miss
     * other clients' writes, but need no quorum.
     */
    @CanIgnoreReturnValue
    public abstract Builder stale();

    /** Sets how old the signed header under a stale read may be. The default is 60 s. */
    @CanIgnoreReturnValue
    public abstract Builder maxAge(Duration age);

    /**
     * Finds nodes through these aggregators, which the profile then keeps. It is of no use together
     * with {@link #nodes}.
     */
    @CanIgnoreReturnValue
    public abstract Builder directory(String... addresses);

    /** Keeps to one shard, whose nodes those of {@link #nodes} then are. */
    @CanIgnoreReturnValue
    public abstract Builder shard(int number);

    /**
     * Sets how work that any shard can do is spread: {@code signals} (the default), {@code
     * shortest} or {@code round-robin}.
     */
    @CanIgnoreReturnValue
    public abstract Builder dispatch(String name);

    /**
     * Returns the client. No node is asked until the first request, unless a new profile must learn
     * of the Judge, or the tree's shards are not known yet.
     */
    public abstract Quorate connect();
  }
}
