package io.quorate.proxy.tree;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Job;
import io.quorate.client.JobRequest;
import io.quorate.client.Quorate;
import io.quorate.client.Receipt;
import io.quorate.client.RejectedException;
import io.quorate.client.Txn;
import io.quorate.client.UnreachableException;
import io.quorate.client.View;
import io.quorate.client.WriteResult;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.receipt.VerifiedReceipt;
import io.quorate.evidence.state.ProvedJob;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.profile.ShardProfiles;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Permits;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.shards.ConsistentReader;
import io.quorate.proxy.shards.ShardClients;
import io.quorate.proxy.shards.ShardMap;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The client of a whole tree, on one chain or on shards. Beside the API it has the same use cases
 * with their proofs, which the command line and the gateway print.
 */
public final class TreeClient extends Quorate {
  private static final int READS_AT_ONCE = 64;

  private final Path profileFile;
  private final ShardClients shards;
  private final ShardMap shardMap;
  private final ConsistentReader reader;
  private final ChainClient main;
  private final Supplier<MessageSigner> key;
  private final Dispatcher.Policy policy;
  private final Scheduler scheduler;
  private final Permits reads;
  private @Nullable TreeWriter writer;

  TreeClient(
      Path profileFile,
      ShardClients shards,
      ShardMap shardMap,
      int main,
      boolean confined,
      Supplier<MessageSigner> key,
      Dispatcher.Policy policy) {
    this.profileFile = profileFile;
    this.shards = shards;
    this.shardMap = shardMap;
    this.main = shards.get(main);
    this.reader = new ConsistentReader(shards, shardMap, main, confined || !isSharded());
    this.key = key;
    this.policy = policy;
    this.scheduler = shards.environment().scheduler();
    this.reads = new Permits(scheduler, READS_AT_ONCE);
  }

  /** Returns this same connection, with every read confined to one shard. */
  public TreeClient only(int shard) {
    return new TreeClient(profileFile, shards, shardMap, shard, true, key, policy);
  }

  public boolean isSharded() {
    return shards.numbers().size() > 1;
  }

  /** Returns what the profile on disk now trusts of each of the tree's chains, in order. */
  public List<Trust> trustOnDisk() {
    return (isSharded() ? new ShardProfiles(profileFile).files() : List.of(profileFile))
        .stream().map(file -> Profile.read(file).trust()).toList();
  }

  public ShardClients shards() {
    return shards;
  }

  /** Returns the chosen shard's chain, or without one the profile's own. */
  public ChainClient main() {
    return main;
  }

  public ConsistentReader reader() {
    return reader;
  }

  ShardMap shardMap() {
    return shardMap;
  }

  @Override
  public View read() {
    return new TreeView(this, ReadConsistency.NEWEST);
  }

  @Override
  public View readAt(long height) {
    return new TreeView(this, ReadConsistency.at(height));
  }

  @Override
  public View readAt(Instant time) {
    return new TreeView(this, ReadConsistency.at(new Moment.Time(time)));
  }

  @Override
  public View readLinearizable() {
    return new TreeView(this, ReadConsistency.LINEARIZABLE);
  }

  @Override
  public Optional<Bytes> get(String key) {
    checkOpen();
    CompletableFuture<Optional<Bytes>> value = getAsync(KeyPath.parse(key));
    if (!scheduler.await(value, Scheduler.FOR_EVER)) {
      throw new UnreachableException("The read was interrupted.");
    }
    return scheduler.join(value);
  }

  /** Reads a key's newest value. On one chain, callers that wait at the same time share a proof. */
  CompletableFuture<Optional<Bytes>> getAsync(KeyPath key) {
    return isSharded()
        ? scheduler.async(() -> values(ReadConsistency.NEWEST, List.of(key)).only().get(key))
        : main.get(key);
  }

  @Override
  public <T> CompletableFuture<T> readAsync(Function<View, T> question) {
    checkOpen();
    reads.acquire(1);
    return scheduler
        .async(
            () -> {
              try {
                return question.apply(read());
              } finally {
                reads.release(1);
              }
            })
        .copy();
  }

  /** Returns the chosen shard, or else all. */
  public List<Integer> shardsRead(ReadConsistency consistency) {
    if (consistency.isHeight() && !reader.isConfined()) {
      throw new InputException(
          "Heights are each shard's own, so a height needs a shard (--shard).");
    }
    return reader.covered();
  }

  /** Returns a state of the chosen shard, or else of each, for what is not in the tree of keys. */
  public Collection<ProvedState> everyShard(ReadConsistency consistency) {
    return shards
        .each(shardsRead(consistency), number -> consistency.stateOf(shards.get(number)))
        .values();
  }

  /** Returns the states from which some keys' values can be read. */
  public ConsistentCut values(ReadConsistency consistency, List<KeyPath> keys) {
    Limits.check("The read", keys.size(), "keys", Limits.KEYS_AT_ONCE);
    return reader.read(
        consistency,
        keys.stream()
            .map(
                key ->
                    new KeyAccess(key, key.isRoot() ? KeyAccess.Reach.SUM : KeyAccess.Reach.VALUE))
            .toList());
  }

  /** Returns the states from which a key and all beneath it can be read. */
  public ConsistentCut beneath(ReadConsistency consistency, KeyPath key) {
    return reader.read(consistency, List.of(KeyAccess.tree(key)));
  }

  /** Returns a state of the chain that serves a key. */
  public ProvedState stateOf(ReadConsistency consistency, KeyPath key) {
    return reader.read(consistency, List.of(KeyAccess.value(key))).only();
  }

  /**
   * Returns a key's changes up to a state. The past of a chosen shard can be asked for whoever owns
   * the key.
   */
  public KeyHistory history(ReadConsistency consistency, HistoryRequest request) {

    KeyAccess access =
        request.recursive() ? KeyAccess.tree(request.key()) : KeyAccess.value(request.key());
    ProvedState upTo =
        request
            .after()
            .map(place -> shards.get(place.shard()).readAt(place.height()))
            .orElseGet(
                () ->
                    reader
                        .read(
                            consistency,
                            consistency.past() && reader.isConfined() ? List.of() : List.of(access))
                        .only());
    request.checkBefore(consistency, upTo, shards.get(upTo.shard())::now);
    return new KeyHistory(shards, upTo, request);
  }

  @Override
  public WriteResult write(Txn txn) {
    return status(writer().write(commandOf(txn))).result().orElseThrow();
  }

  @Override
  public CompletableFuture<WriteResult> writeAsync(Txn txn) {
    CompletableFuture<ProvedWrite> written = writer().submit(commandOf(txn));
    CompletableFuture<WriteResult> result = new CompletableFuture<>();
    // On a thread of its own, as the caller's callbacks may block.
    var unused =
        written.whenCompleteAsync(
            (write, failure) ->
                Futures.forward(
                    written.thenApply(done -> status(done).result().orElseThrow()), result),
            scheduler);
    return result;
  }

  @Override
  public long deleteInSteps(String key) {
    return new TreeDeletion(writer(), (done, total) -> {})
        .run(commandOf(Txn.create().deleteTree(key)))
        .orThrow()
        .deleted();
  }

  /** Returns the writer that signs with the client's key. It is closed with the client. */
  public synchronized TreeWriter writer() {
    checkOpen();
    if (writer == null) {
      writer = writer(key.get(), policy);
    }
    return writer;
  }

  /** Returns a writer for another key. Close it before the client. */
  public TreeWriter writer(MessageSigner signer, Dispatcher.Policy dispatch) {
    return new TreeWriter(this, signer, dispatch);
  }

  /** Returns the key that signs its writes. */
  public MessageSigner key() {
    return key.get();
  }

  public WriteStatus status(ProvedWrite written) {
    return WriteStatus.of(shards.get(written.shard()), written);
  }

  /** Proves what became of a write. */
  public WriteStatus status(String id) {
    return new WriteSearch(shards, main, profileFile).find(CommandId.parse(id));
  }

  @Override
  public Optional<WriteResult> result(String id) {
    return status(id).result();
  }

  @Override
  public Receipt receipt(String id) {
    return Receipt.parse(status(id).receipt().toString());
  }

  public JobClient jobClient() {
    checkOpen();
    return new JobClient(this);
  }

  @Override
  public String submitJob(JobRequest request) {
    return JobClient.idOf(writer().write(commandOf(request)));
  }

  @Override
  public Job runJob(JobRequest request) {
    Job job =
        await(jobClient().submittedBy(writer().write(commandOf(request))), Scheduler.FOR_EVER);
    job.failure()
        .ifPresent(
            failure -> {
              throw new RejectedException(failure, failure.message());
            });
    return job;
  }

  @Override
  public Optional<Job> job(String id) {
    return jobClient().find(id, ReadConsistency.NEWEST).map(JobClient::toApi);
  }

  @Override
  public Job awaitJob(String id, Duration most) {
    return await(jobClient().get(id), most);
  }

  private Job await(ProvedJob found, Duration most) {
    ProvedJob job = jobClient().await(found, most, pending -> checkOpen());
    if (job.record().isPending()) {
      throw JobClient.stillPending(job);
    }
    return JobClient.toApi(job);
  }

  @Override
  public List<Job> jobs(int newest) {
    return jobClient().list(everyShard(ReadConsistency.NEWEST), newest).stream()
        .map(JobClient::toApi)
        .toList();
  }

  @Override
  public void cancelJob(String id) {
    jobClient().cancel(jobClient().get(id)).orThrow();
  }

  @Override
  public Receipt jobReceipt(String id) {
    return Receipt.parse(Receipts.ofJob(jobClient().get(id)).toString());
  }

  /**
   * Checks a receipt against this client's trust and verdicts. One that is of no shard of this tree
   * fails against the main one's.
   */
  public VerifiedReceipt verify(JsonNode receipt) {
    return VerifiedReceipt.check(
        receipt,
        chainId -> {
          ChainClient chain = chainOf(chainId);
          return new Receipts.Anchor(chain.light().profile().trust(), chain.firstFalseHeader());
        });
  }

  /** Returns the shard that a chain's id names, or else the main chain. */
  public ChainClient chainOf(String chainId) {
    return shards.numbers().contains(Shard.numberOf(chainId))
        ? shards.get(Shard.numberOf(chainId))
        : main;
  }

  @Override
  public TreeWatch watch(String prefix, long fromHeight) {
    checkOpen();
    return TreeWatch.from(this, KeyPath.parse(prefix), fromHeight);
  }

  @Override
  public TreeWatch watch(String prefix) {
    checkOpen();
    return TreeWatch.from(this, KeyPath.parse(prefix), null);
  }

  private void checkOpen() {
    if (shards.isClosed()) {
      throw new IllegalStateException("The client is closed.");
    }
  }

  private synchronized Optional<TreeWriter> openWriter() {
    return Optional.ofNullable(writer);
  }

  @Override
  public void close() {
    openWriter().ifPresent(TreeWriter::close);
    shards.close();
    // One that was made meanwhile.
    openWriter().ifPresent(TreeWriter::close);
  }
}
