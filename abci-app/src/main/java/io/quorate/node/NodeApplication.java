package io.quorate.node;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.abci.Application;
import io.quorate.machine.Admission;
import io.quorate.machine.Block;
import io.quorate.machine.BlockFuel;
import io.quorate.machine.Decoder;
import io.quorate.machine.Drill;
import io.quorate.machine.Executed;
import io.quorate.machine.KeptPrograms;
import io.quorate.machine.Lanes;
import io.quorate.machine.Machine;
import io.quorate.machine.TxResult;
import io.quorate.monitor.BlockSchedule;
import io.quorate.monitor.Claims;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Release;
import io.quorate.protocol.Rules;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.wire.StateWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the engine's blocks on the store. */
public final class NodeApplication implements Application {
  private static final Logger LOG = LoggerFactory.getLogger(NodeApplication.class);

  /** The most that a transaction's tag and length add to a block. */
  private static final int FRAMING_BYTES = 5;

  /**
   * Beneath this path, the engine asks whether to admit each new peer: first by its address, then
   * by its id.
   */
  private static final String PEER_FILTER = "/p2p/filter/";

  /** A block that has run, and waits to be committed. */
  private record Finalized(
      long height,
      Instant time,
      long began,
      Executed executed,
      Bytes note,
      boolean changed,
      boolean hasEvidence) {}

  private final Store store;

  private final BlockSchedule schedule;
  private final RulesSwitch rules;
  private final Drill drill;
  private final Lanes lanes;
  private final Decoder decoder = Decoder.keeping();
  private final Path snapshot;
  private final Environment environment;
  private final Trust root;
  private final Retention retention;
  private final Handovers handovers;
  private final SnapshotServer snapshots;
  private final SnapshotReceiver receiver;
  private final Queries queries;
  private final BlockMetrics activity = new BlockMetrics();
  private final KeptPrograms programs = new KeptPrograms();
  // Every block starts from the committed state, so what a dead engine left here is simply
  // replaced.
  private @Nullable Finalized finalized;
  private int capacity;
  private volatile Predicate<String> admitsPeer = id -> true;
  private volatile Optional<NodeAddress> judge = Optional.empty();
  private volatile ToLongFunction<Trie> neededFrom = state -> Long.MAX_VALUE;

  /**
   * Runs on the store that the claims are about.
   *
   * @param snapshot the file with the first state, if the genesis takes one over
   */
  public NodeApplication(
      Release release,
      Claims claims,
      BlockSchedule schedule,
      Drill drill,
      Lanes lanes,
      Path snapshot,
      Trust root,
      Retention retention,
      ReadIndexService readIndexes,
      Environment environment) {
    this.store = claims.store();

    this.schedule = schedule;
    this.rules = new RulesSwitch(release);
    this.drill = drill;
    this.lanes = lanes;
    this.snapshot = snapshot;
    this.environment = environment;
    this.root = root;
    this.retention = retention;
    this.handovers = new Handovers(store, root);
    this.snapshots = new SnapshotServer(store, handovers, retention, environment);
    this.receiver = new SnapshotReceiver(store, root);
    this.queries = new Queries(claims, handovers, retention, lanes, readIndexes, () -> judge);
    store.newest().ifPresent(this::checkChain);
    checkRules();
    compileModules();
  }

  /**
   * Makes each block last as long as a machine of this speed would need, for experiments with
   * shards.
   */
  synchronized void slowTo(int commandsPerSecond) {
    capacity = commandsPerSecond;
  }

  void filterPeers(Predicate<String> byId) {
    admitsPeer = byId;
  }

  /**
   * Takes what is shown the state after each block, and gives the lowest height that must not be
   * pruned.
   */
  void holdHeightsFor(ToLongFunction<Trie> reader) {
    neededFrom = reader;
  }

  /** Names this Judge to new clients, who then need not be told of it. */
  void announceJudge(@Nullable NodeAddress address) {
    judge = Optional.ofNullable(address);
  }

  /**
   * Throws {@link OutdatedReleaseException} if the next block has rules that this release lacks.
   */
  void checkRules() {
    var unused = store.newest().map(rules::after);
  }

  Handovers handovers() {
    return handovers;
  }

  SnapshotServer snapshots() {
    return snapshots;
  }

  BlockMetrics activity() {
    return activity;
  }

  /**
   * Runs an action while no block is run or committed. The engine's own stores then stay within a
   * block of ours.
   */
  synchronized void whileStill(Runnable action) {
    action.run();
  }

  @Override
  public synchronized Abci.InfoReply info() {
    var reply =
        Abci.InfoReply.newBuilder()
            .setData("quorate")
            .setAppVersion(
                store.newest().map(RulesSwitch::versionAfter).orElse(Rules.NEWEST.version()));
    store
        .newest()
        .filter(this::isPastGenesis)
        .ifPresent(
            newest ->
                reply
                    .setLastBlockHeight(newest.height())
                    .setLastBlockAppHash(newest.state().hash().toByteString()));
    return reply.build();
  }

  /** The engine repeats this at every start until the first block is committed. */
  @Override
  public synchronized Abci.InitChainReply initChain(Abci.InitChain request) {
    if (store.newest().filter(this::isPastGenesis).isPresent()) {
      throw new InputException("The engine asked for a new chain, but the store holds blocks.");
    }
    FirstState.begin(store, request, snapshot);
    compileModules();
    LOG.info("Started the chain {} from its genesis.", request.getChainId());
    return Abci.InitChainReply.newBuilder()
        .setConsensusParams(RulesSwitch.parameters(rules.after(newest()).version()))
        .setAppHash(newest().state().hash().toByteString())
        .build();
  }

  @Override
  public Abci.QueryReply query(Abci.Query request) {
    String path = request.getPath().toStringUtf8();
    if (request.getData().isEmpty() && path.startsWith(PEER_FILTER)) {
      String id = PEER_FILTER + "id/";
      return Abci.QueryReply.newBuilder()
          .setCode(
              !path.startsWith(id) || admitsPeer.test(path.substring(id.length()))
                  ? 0
                  : QueryProtocol.NOT_YET)
          .build();
    }
    return queries.answer(request);
  }

  @Override
  public Abci.TxResult checkTx(Abci.CheckTx request) {
    Optional<Store.Version> newest = store.newest();
    if (newest.isEmpty()) {
      return Abci.TxResult.newBuilder()
          .setCode(Code.MALFORMED.number())
          .setLog("This node has no state yet.")
          .build();
    }
    TxResult result =
        Admission.check(
            newest.get().state(), Bytes.of(request.getTx()), environment.now(), decoder);
    if (result.code() == 0) {
      schedule.admitted();
    }
    return encode(result);
  }

  @Override
  public Abci.Proposal prepareProposal(Abci.PrepareProposal request) {
    List<Bytes> waiting = new ArrayList<>();
    long bytes = 0;
    for (ByteString transaction : request.getTxsList()) {
      bytes += transaction.size() + FRAMING_BYTES;
      if (bytes > Math.min(request.getMaxTxBytes(), Limits.PROPOSAL_BYTES)) {
        break;
      }
      waiting.add(Bytes.of(transaction));
    }
    return Abci.Proposal.newBuilder()
        .addAllTxs(
            BlockFuel.choose(waiting, decoder, rules.after(newest())).stream()
                .map(Bytes::toByteString)
                .toList())
        .build();
  }

  @Override
  public boolean processProposal(Abci.ProcessProposal request) {
    return BlockFuel.fits(
        request.getTxsList().stream().map(Bytes::of).toList(), decoder, rules.after(newest()));
  }

  @Override
  public synchronized Abci.FinalizeBlockReply finalizeBlock(Abci.FinalizeBlock request) {
    Store.Version before = newest();
    if (request.getHeight() != before.height() + 1) {
      throw new IllegalStateException(
          "The engine sent block "
              + request.getHeight()
              + ", but the store is at height "
              + before.height()
              + ".");
    }
    schedule.blockBegan();
    long began = environment.scheduler().nanoTime();
    Instant time =
        Instant.ofEpochSecond(request.getTime().getSeconds(), request.getTime().getNanos());
    Executed executed =
        Machine.execute(
            before.state(),
            new Block(
                request.getHeight(),
                time,
                request.getTxsList().stream().map(Bytes::of).toList(),
                rules.after(before).version()),
            drill,
            decoder,
            lanes);
    if (capacity > 0) {
      long commands =
          request.getTxsList().stream()
              .mapToLong(bytes -> Decoder.FORGETFUL.commands(Bytes.of(bytes)))
              .sum();
      Duration lasting = Duration.ofSeconds(commands).dividedBy(capacity);
      new Deadline(environment.scheduler(), began + lasting.toNanos()).pause(lasting);
    }
    finalized =
        new Finalized(
            request.getHeight(),
            time,
            began,
            executed,
            Claims.note(Hash.from(Bytes.of(request.getHash())), executed),
            !executed.state().hash().equals(before.state().hash()),
            request.getMisbehaviorCount() > 0);
    var reply = Abci.FinalizeBlockReply.newBuilder();
    RulesSwitch.update(request.getHeight(), executed.state())
        .ifPresent(reply::setConsensusParamUpdates);
    return reply
        .setAppHash(executed.state().hash().toByteString())
        .addAllTxResults(executed.results().stream().map(NodeApplication::encode).toList())
        .addAllValidatorUpdates(
            executed.validators().stream()
                .map(
                    member ->
                        Abci.ValidatorUpdate.newBuilder()
                            .setKey(
                                Abci.PublicKey.newBuilder().setEd25519(member.key().toByteString()))
                            .setPower(member.power())
                            .build())
                .toList())
        .build();
  }

  @Override
  public synchronized Abci.CommitReply commit() {
    Finalized block =
        requireNonNull(finalized, "The engine committed a block that it had not finalized.");
    boolean handsOver = !block.executed().validators().isEmpty();
    store.commit(
        block.height(),
        block.executed().state(),
        block.note(),
        block.executed().changes(),
        handsOver);
    if (handsOver) {
      handovers.expect(block.height());
      Roster roster = Roster.of(block.executed().state());
      LOG.info(
          "From height {} the validators are: {}",
          block.height() + 2,
          roster.set().keys().stream().map(roster::nameOf).sorted().collect(joining(", ")));
    }
    activity.count(
        block.time(), block.executed().results(), environment.scheduler().since(block.began()));
    schedule.committed(block.changed());
    StateWire.Chain chain = SystemRecords.chainOf(newest().state());
    if (chain.getRulesSince() == block.height()) {
      LOG.info("From height {} the chain runs rules {}.", block.height(), chain.getRules());
    }
    if (block.hasEvidence()) {
      schedule.sawEvidence(block.height());
    }
    compileModules();
    finalized = null;
    return Abci.CommitReply.newBuilder()
        .setRetainHeight(
            retention.after(
                block.height(),
                block.time(),
                store.oldestHeight().orElseThrow(),
                Math.min(handovers.firstAwaited(), neededFrom.applyAsLong(newest().state()))))
        .build();
  }

  @Override
  public Abci.Snapshots listSnapshots() {
    return snapshots.list();
  }

  @Override
  public Abci.Chunk loadChunk(Abci.LoadChunk request) {
    return snapshots.load(request);
  }

  @Override
  public synchronized boolean offerSnapshot(Abci.OfferSnapshot request) {
    if (hasRunBlocks(store)) {
      throw new InputException(
          "The engine has no state and wants to fetch one, but the store holds blocks. Run 'quorate"
              + " node restore', or 'quorate node reset --sync'.");
    }
    return receiver.offer(request);
  }

  @Override
  public synchronized Abci.ApplyChunkReply applyChunk(Abci.ApplyChunk request) {
    Abci.ApplyChunkReply reply = receiver.apply(request);
    compileModules();
    return reply;
  }

  static boolean hasRunBlocks(Store store) {
    return store.newest().flatMap(newest -> store.note(newest.height())).isPresent();
  }

  /**
   * Calls of kept modules do not pay for compiling, so that must be done before a block needs them.
   */
  private void compileModules() {
    store.newest().ifPresent(newest -> programs.follow(newest.state()));
  }

  private void checkChain(Store.Version newest) {
    String stored = SystemRecords.chainOf(newest.state()).getChainId();
    if (!stored.equals(root.chainId()) && (isPastGenesis(newest) || hasRunBlocks(store))) {
      throw new InputException(
          "The store is of the chain %s, but genesis.json is of %s. Put the right one of the two"
              + " back.",
          Printable.brief(stored), Printable.brief(root.chainId()));
    }
  }

  private Store.Version newest() {
    return store
        .newest()
        .orElseThrow(() -> new IllegalStateException("The engine has not started a chain."));
  }

  private boolean isPastGenesis(Store.Version version) {
    return version.height() >= root.firstHeight();
  }

  private static Abci.TxResult encode(TxResult result) {
    return Abci.TxResult.newBuilder()
        .setCode(result.code())
        .setData(result.data().toByteString())
        .setInfo(result.data().isEmpty() ? "" : Printable.brief(result.data().text()))
        .setGasWanted(result.fuelWanted())
        .setGasUsed(result.fuelUsed())
        .setLog(result.log())
        .build();
  }
}
