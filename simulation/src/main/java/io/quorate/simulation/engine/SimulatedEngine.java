package io.quorate.simulation.engine;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.abci.Application;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One node's engine: its mempool, and the steps by which it stores a block and has its application
 * run it.
 */
public final class SimulatedEngine {
  private static final int BLOCK_BYTES = 4_194_304;
  private static final Duration BLOCK_TIME_TOLERANCE = Duration.ofSeconds(60);

  /** The points between which an engine can be killed. */
  public enum Step {
    BLOCK_SAVED,
    BLOCK_RUN,
    APPLICATION_COMMITTED
  }

  private final SimulatedProcess process;
  private final SimulatedProcess applicationProcess;
  private final Application application;
  private final SigningKey key;
  private final EngineData data;
  private final Consensus consensus;
  private final Set<Bytes> mempool = new LinkedHashSet<>();

  /** Bytes that it has admitted or run, and refuses from then on. */
  private final Set<Bytes> seen = new HashSet<>();

  private Consumer<Step> atStep = step -> {};
  private long votedHeight;
  private boolean busy;
  private boolean halted;

  /** It dies with its application, as the real one does. */
  public SimulatedEngine(
      SimulatedProcess process,
      SimulatedProcess applicationProcess,
      Application application,
      SigningKey key,
      EngineData data,
      Consensus consensus) {
    this.process = process;
    this.applicationProcess = applicationProcess;
    this.application = application;
    this.key = key;
    this.data = data;
    this.consensus = consensus;
    applicationProcess.onDeath(process::kill);
  }

  /**
   * Replays the blocks that the application lacks, and joins the others. It throws if the two
   * cannot be brought into step.
   */
  public void start(JsonNode genesis) {
    long height = application.info().getLastBlockHeight();
    if (height == 0) {
      ChainState first = initChain(genesis);
      data.states.putIfAbsent(first.height(), first);
      height = first.height();
    }
    if (height > Math.max(data.newestBlock(), data.states.firstKey())
        || height < data.states.firstKey()) {
      throw new IllegalStateException(
          "The application of "
              + process
              + " is at height "
              + height
              + ", for which its engine has no blocks.");
    }
    for (DecidedBlock block : data.blocks.tailMap(height, false).values()) {
      data.outputs.put(block.height(), execute(block));
      application.commit();
    }
    Optional.ofNullable(data.blocks.get(state().height() + 1)).ifPresent(this::saveState);
    Abci.InfoReply info = application.info();
    if (info.getLastBlockHeight() > 0 && !state().appHash().matches(info.getLastBlockAppHash())) {
      throw new IllegalStateException(
          "The application of "
              + process
              + " has another app hash at height "
              + state().height()
              + " than its engine.");
    }
    consensus.join(this);
  }

  /** Has an action run at each step from now on. */
  public void atStep(Consumer<Step> action) {
    atStep = action;
  }

  public long votedHeight() {
    return votedHeight;
  }

  SimulatedProcess process() {
    return process;
  }

  SigningKey key() {
    return key;
  }

  ChainState state() {
    return data.state();
  }

  Application application() {
    return application;
  }

  boolean isIdle() {
    return !busy && !halted;
  }

  boolean isRunningABlock() {
    return busy;
  }

  boolean isCatchingUp() {
    return !halted && consensus.isFarAhead(data.newestBlock());
  }

  int peers() {
    return consensus.peersOf(this).size();
  }

  boolean has(DecidedBlock block) {
    return data.newestBlock() >= block.height();
  }

  /** Whether a header follows from its state, and is not dated too far ahead of its clock. */
  boolean admits(EngineWire.Header header) {
    return state().admits(header)
        && RpcJson.instant(header.getTime()).isBefore(process.now().plus(BLOCK_TIME_TOLERANCE));
  }

  boolean hasTransactions() {
    return !mempool.isEmpty();
  }

  /** Returns the application's answer, or nothing if these bytes were seen before. */
  @CanIgnoreReturnValue
  Optional<Abci.TxResult> admit(Bytes transaction) {
    if (seen.contains(transaction)) {
      return Optional.empty();
    }
    Abci.TxResult result =
        application.checkTx(Abci.CheckTx.newBuilder().setTx(transaction.toByteString()).build());
    if (result.getCode() == 0) {
      seen.add(transaction);
      mempool.add(transaction);
      gossip();
      consensus.advance();
    }
    return Optional.of(result);
  }

  /** Offers its peers whatever waits here and is new to them. */
  void gossip() {
    for (Bytes transaction : mempool) {
      consensus.peersOf(this).stream()
          .filter(peer -> !peer.seen.contains(transaction))
          .forEach(
              peer ->
                  peer.applicationProcess.callBack(
                      consensus.delay(),
                      () -> {
                        if (peer.process.isAlive()) {
                          peer.admit(transaction);
                        }
                      }));
    }
  }

  List<Bytes> propose() {
    return application
        .prepareProposal(
            Abci.PrepareProposal.newBuilder()
                .setMaxTxBytes(BLOCK_BYTES)
                .addAllTxs(wire(mempool))
                .build())
        .getTxsList()
        .stream()
        .map(Bytes::of)
        .toList();
  }

  boolean accepts(List<Bytes> transactions) {
    return application.processProposal(
        Abci.ProcessProposal.newBuilder().addAllTxs(wire(transactions)).build());
  }

  void voted(DecidedBlock block, Duration delay) {
    votedHeight = block.height();
    receive(block, delay);
  }

  /**
   * Stores a block after a delay, and runs it after another. If it does not follow from this
   * engine's state, the engine halts and only serves.
   */
  void receive(DecidedBlock block, Duration delay) {
    busy = true;
    process.callBack(
        delay,
        () -> {
          if (!admits(block.header())) {
            halted = true;
            busy = false;
            return;
          }
          data.blocks.put(block.height(), block);
          reach(Step.BLOCK_SAVED);
          applicationProcess.callBack(delay.dividedBy(2), () -> run(block));
        });
  }

  private void run(DecidedBlock block) {
    process.checkAlive();
    data.outputs.put(block.height(), execute(block));
    reach(Step.BLOCK_RUN);
    long retained = application.commit().getRetainHeight();
    reach(Step.APPLICATION_COMMITTED);
    saveState(block);
    data.prune(retained);
    block.transactions().forEach(mempool::remove);
    seen.addAll(block.transactions());
    busy = false;
    consensus.advance();
  }

  private void reach(Step step) {
    atStep.accept(step);
    process.checkAlive();
  }

  private void saveState(DecidedBlock block) {
    data.states.put(
        block.height(), state().after(block, requireNonNull(data.outputs.get(block.height()))));
  }

  private Abci.FinalizeBlockReply execute(DecidedBlock block) {
    EngineWire.Timestamp time = block.header().getTime();
    return application.finalizeBlock(
        Abci.FinalizeBlock.newBuilder()
            .setHeight(block.height())
            .setHash(block.commit().getBlockId().getHash())
            .setTime(
                Abci.Timestamp.newBuilder().setSeconds(time.getSeconds()).setNanos(time.getNanos()))
            .addAllTxs(wire(block.transactions()))
            .build());
  }

  private ChainState initChain(JsonNode genesis) {
    var validators =
        new ValidatorSet(
            Json.list(
                genesis, "validators", validator -> EngineJson.validator(validator, "power")));
    long initialHeight = Json.number(genesis, "initial_height", 1);
    var request =
        Abci.InitChain.newBuilder()
            .setChainId(Json.text(genesis, "chain_id"))
            .setInitialHeight(initialHeight)
            .setAppState(ByteString.copyFromUtf8(genesis.path("app_state").toString()));
    validators
        .members()
        .forEach(
            member ->
                request.addValidators(
                    Abci.ValidatorUpdate.newBuilder()
                        .setKey(Abci.PublicKey.newBuilder().setEd25519(member.key().toByteString()))
                        .setPower(member.power())));
    Abci.InitChainReply reply = application.initChain(request.build());
    return ChainState.first(
        initialHeight,
        Hash.from(Bytes.of(reply.getAppHash())),
        validators,
        reply.getConsensusParams().getVersion().getApp());
  }

  private static List<ByteString> wire(Collection<Bytes> transactions) {
    return transactions.stream().map(Bytes::toByteString).toList();
  }
}
