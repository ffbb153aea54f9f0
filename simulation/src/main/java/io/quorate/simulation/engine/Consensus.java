package io.quorate.simulation.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.simulation.network.SimulatedNetwork;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Decides one chain's blocks. A block is decided when a connected quorum of engines finds that its
 * header follows from their own states. No height is ever decided twice, which is what the real
 * protocol's locks guarantee.
 */
public final class Consensus {
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);
  private static final Duration PROPOSE_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration TICK = Duration.ofMillis(500);
  private static final int MESSAGES_PER_ROUND = 3;

  private final String chainId;
  private final Instant genesisTime;
  private final SimulatedNetwork network;
  private final SimulatedProcess timer;
  private final RandomGenerator random;
  private final List<SimulatedEngine> engines = new ArrayList<>();
  private final Map<Long, DecidedBlock> decided = new HashMap<>();
  private long height;
  private int round;
  private boolean inRound;
  private Deadline heartbeat;

  /** Takes a process that never dies. */
  public Consensus(
      JsonNode genesis, SimulatedNetwork network, SimulatedProcess timer, RandomGenerator random) {
    this.chainId = Json.text(genesis, "chain_id");
    this.genesisTime = Json.time(genesis, "genesis_time");
    this.height = Json.number(genesis, "initial_height", 1);
    this.network = network;
    this.timer = timer;
    this.random = random;
    this.heartbeat = timer.deadline(Duration.ZERO);
    tick();
  }

  void join(SimulatedEngine engine) {
    engines.add(engine);
    engine.process().onDeath(() -> engines.remove(engine));
    advance();
  }

  /** Returns the other engines that one has a working link to. */
  List<SimulatedEngine> peersOf(SimulatedEngine engine) {
    return engines.stream()
        .filter(
            other ->
                other != engine
                    && network.connects(engine.process().computer(), other.process().computer()))
        .toList();
  }

  /** Whether an engine lacks blocks that others have had for a while. */
  boolean isFarAhead(long newestBlock) {
    return decided.containsKey(newestBlock + 2);
  }

  Duration delay() {
    return network.reliableDelay();
  }

  /** Hands decided blocks to those who lack them, and begins a round if a block is due. */
  void advance() {
    for (SimulatedEngine engine : List.copyOf(engines)) {
      DecidedBlock next = engine.isIdle() ? decided.get(engine.state().height() + 1) : null;
      if (next != null && canLearn(engine, next)) {
        engine.receive(next, delay());
      }
    }
    if (!inRound
        && engines.stream()
            .anyMatch(
                engine ->
                    isReady(engine)
                        && (engine.state().changed()
                            || engine.hasTransactions()
                            || heartbeat.hasPassed()))) {
      inRound = true;
      timer.callBack(delay().multipliedBy(MESSAGES_PER_ROUND), this::runRound);
    }
  }

  private void tick() {
    engines.forEach(SimulatedEngine::gossip);
    advance();
    timer.callBack(TICK, this::tick);
  }

  /** A quorum that has lost a decided block in a crash decides the same one again. */
  private boolean canLearn(SimulatedEngine engine, DecidedBlock block) {
    return peersOf(engine).stream().anyMatch(peer -> peer.has(block))
        || isQuorum(engine.state(), voters(engine, block.header()));
  }

  private boolean isReady(SimulatedEngine engine) {
    return engine.isIdle() && engine.state().height() == height - 1;
  }

  private void runRound() {
    Optional<SimulatedEngine> proposer =
        engines.stream()
            .filter(this::isReady)
            .filter(
                engine -> {
                  List<PublicKey> turns = engine.state().validators().keys();
                  return turns
                      .get((int) ((height + round) % turns.size()))
                      .equals(engine.key().publicKey());
                })
            .findAny();
    if (proposer.isPresent() && decide(proposer.get())) {
      endRound();
    } else {
      // An engine that is still running the last block is waited for, as its peers would.
      boolean soon = engines.stream().anyMatch(SimulatedEngine::isRunningABlock);
      round += soon ? 0 : 1;
      timer.callBack(soon ? delay() : PROPOSE_TIMEOUT, this::endRound);
    }
  }

  private void endRound() {
    inRound = false;
    advance();
  }

  private boolean decide(SimulatedEngine proposer) {
    ChainState state = proposer.state();
    List<Bytes> transactions = proposer.propose();
    EngineWire.Header header =
        state.propose(chainId, genesisTime, transactions, proposer.key().publicKey());
    List<SimulatedEngine> voters = new ArrayList<>(voters(proposer, header));
    voters.removeIf(voter -> !voter.accepts(transactions));
    if (!isQuorum(state, voters)) {
      return false;
    }
    List<SimulatedEngine> all = List.copyOf(voters);
    // A commit needs only a quorum, and often lacks the slowest vote.
    if (random.nextBoolean()) {
      voters.remove(random.nextInt(voters.size()));
    }
    List<Commits.Voter> votes =
        (isQuorum(state, voters) ? voters : all)
            .stream().map(voter -> new Commits.Voter(voter.key(), voter.process().now())).toList();
    DecidedBlock block =
        new DecidedBlock(Commits.sign(header, round, state.validators(), votes), transactions);
    decided.put(height++, block);
    timer.trace().add(EngineHashes.header(header).toString());
    round = 0;
    heartbeat = timer.deadline(HEARTBEAT);
    all.forEach(voter -> voter.voted(block, delay()));
    return true;
  }

  /** Returns the engines that a proposal reaches, by any path, and that find its header right. */
  private List<SimulatedEngine> voters(SimulatedEngine proposer, EngineWire.Header header) {
    List<SimulatedEngine> reached = new ArrayList<>(List.of(proposer));
    for (int i = 0; i < reached.size(); i++) {
      peersOf(reached.get(i)).stream()
          .filter(peer -> !reached.contains(peer))
          .toList()
          .forEach(reached::add);
    }
    return reached.stream().filter(engine -> engine.isIdle() && engine.admits(header)).toList();
  }

  private static boolean isQuorum(ChainState state, List<SimulatedEngine> voters) {
    return state
        .validators()
        .isQuorum(
            state
                .validators()
                .powerOf(voters.stream().map(voter -> voter.key().publicKey()).toList()));
  }
}
