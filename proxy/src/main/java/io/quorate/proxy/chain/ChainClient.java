package io.quorate.proxy.chain;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.RejectedException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.state.SignedBlock;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.MessageSigner;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.DiffPage;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.KnownCode;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeProblem;
import io.quorate.proxy.runtime.Backoff;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.PeriodicTasks;
import io.quorate.proxy.runtime.Permits;
import io.quorate.proxy.runtime.Scheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's connection to one chain. It is safe for many threads. */
public final class ChainClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ChainClient.class);
  private static final Duration SAVE_INTERVAL = Duration.ofSeconds(5);

  private final Path profileFile;
  private final ClientSettings settings;
  private final NodePool nodes;
  private final LightClient light;
  private final Environment environment;
  private final PeriodicTasks upkeep;
  private final VerdictTracker verdicts;
  private final Optional<ForkDetector> forks;
  private final ChainClock chainClock;
  private final Permits clockLock;
  private final ReadBatcher reader;
  private final CallBinder calls;

  /** Whether the last read found the state as the one before had. */
  private volatile boolean quiet = true;

  private Profile saved;

  public ChainClient(Path profileFile, ClientSettings settings) {
    this(profileFile, Profile.read(profileFile), settings);
  }

  /**
   * Starts from a profile that is in hand. If there is no such file, what it learns is not saved.
   */
  public ChainClient(Path profileFile, Profile profile, ClientSettings settings) {
    this.profileFile = profileFile;
    this.settings = settings;
    this.saved = profile;
    this.environment = settings.environment();
    this.nodes =
        settings.nodes().isEmpty()
            ? NodePool.of(profile, settings.timeout(), environment)
            : new NodePool(
                settings.nodes(), settings.timeout(), profile.credentials(), environment);
    this.light = new LightClient(profile, environment.clock());
    this.chainClock = new ChainClock(environment);
    this.clockLock = new Permits(scheduler(), 1);
    this.reader = new ReadBatcher(this, scheduler());
    this.calls = new CallBinder(this, new KnownCode(profileFile, profile.trust().chainId()));
    this.verdicts = new VerdictTracker(profileFile, settings, light);
    this.forks =
        Optional.of(settings.safeguards().orElse(profile.safeguards()).witnesses())
            .filter(witnesses -> !witnesses.isEmpty())
            .map(
                witnesses ->
                    new ForkDetector(witnesses, light, verdicts, profileFile, environment));
    this.upkeep = new PeriodicTasks(scheduler(), e -> LOG.warn("{}", e.toString()));
    light.guardWith(
        (node, header) -> {
          forks.ifPresent(detector -> detector.check(node, header));
          verdicts.check(header);
        });
    try {
      verdicts.consultJudge(true);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    upkeep.every(
        SAVE_INTERVAL,
        () -> {
          save();
          verdicts.consultJudge(false);
        });
  }

  /** Returns the newest state: a linearizable one, unless the settings allow a stale one. */
  public ProvedState read() {
    return settings.stale() ? readStale() : readLinearizable();
  }

  /** Returns a state that holds every write that anybody finished before this call. */
  public ProvedState readLinearizable() {
    checkCurrent();
    return stateUnder(newRound()::header);
  }

  /** Returns a state of a bounded age, and no older than any that the profile has seen. */
  public ProvedState readStale() {
    checkCurrent();
    return stateUnder(
        node -> {
          VerifiedHeader header = light.current(node);
          header.checkFresh(environment.now(), settings.maxAge());
          return header;
        });
  }

  /**
   * Reads a key's value as from {@link #read}. Callers that wait at the same time share a header
   * and a proof.
   */
  public CompletableFuture<Optional<Bytes>> get(KeyPath key) {
    return reader.get(key);
  }

  /**
   * Asks a question of the state that {@link #read} gives. While the state does not change, it asks
   * as the read index is gathered, and not after. That answer counts only if the index confirms it.
   */
  <T> T read(Function<ProvedState, T> question) {
    if (settings.stale()) {
      return question.apply(readStale());
    }
    checkCurrent();
    ReadIndexRound round = newRound();
    ProvedState guess = stateUnder(round::begin);
    T early = quiet ? question.apply(guess) : null;
    ProvedState state = stateUnder(round::header);
    boolean same = state.header().appHash().equals(guess.header().appHash());
    quiet = same;
    return same && early != null ? early : question.apply(state);
  }

  /** Returns the state after a block. */
  public ProvedState readAt(long height) {
    long earliest = light.profile().trust().firstHeight() - 1;
    if (height < earliest) {
      throw new InputException(
          "This profile's trust begins at height %d, so it cannot verify height %d.",
          earliest, height);
    }
    // Past a verdict no newest header would be accepted, but the heights before it still are.
    if (height >= light.profile().seenHeight() && firstFalseHeader() == Long.MAX_VALUE) {
      long newest = stateUnder(light::current).height();
      // The node may only be behind.
      newest = height > newest ? read().height() : newest;
      if (height > newest) {
        throw new InputException(
            "The newest height that can be proved is %d, not yet %d.", newest, height);
      }
    }
    verdicts.checkTrue(height + 1);
    return stateUnder(node -> light.at(node, height + 1));
  }

  /**
   * Returns the newest state however old, which is enough for what cannot change: a record, or a
   * past block.
   */
  public ProvedState readSettled() {
    checkCurrent();
    return stateUnder(light::current);
  }

  /**
   * Returns the keys in a range whose values differ between two states, a verified page at a time.
   */
  public Stream<DiffPage.Difference> diff(ProvedState before, ProvedState after, Range range) {
    return Stream.iterate(
            new DiffPage(List.of(), Optional.of(range)),
            Objects::nonNull,
            last ->
                last.rest()
                    .map(
                        rest ->
                            nodes.ask(
                                node ->
                                    DiffPage.verify(
                                        before.header().appHash(),
                                        after.header().appHash(),
                                        rest,
                                        node.diff(before.height(), after.height(), rest))))
                    .orElse(null))
        .flatMap(page -> page.differences().stream());
  }

  /** Returns the newest state that no verdict rules out, however old. */
  public ProvedState readLastTrue() {
    return firstFalseHeader() == Long.MAX_VALUE ? readSettled() : readAt(firstFalseHeader() - 2);
  }

  /** Returns a block's header and transactions, which must be signed already. */
  public SignedBlock block(long height) {
    light.checkTrustingPeriod();
    return nodes.ask(node -> new SignedBlock(light.at(node, height), node.transactions(height)));
  }

  /** Returns the results of the last block that a state includes. */
  public List<EngineWire.SignedResult> results(ProvedState after) {
    return nodes.ask(
        node -> {
          List<EngineWire.SignedResult> results = node.results(after.height());
          after.header().checkLastResults(results);
          return results;
        });
  }

  /** Returns a writer that signs with this key. Close it before this client. */
  public ChainWriter writer(MessageSigner key) {
    return writer(key, pending -> {});
  }

  /** Also shows each envelope to a journal, before it is sent. */
  public ChainWriter writer(MessageSigner key, Consumer<PendingEnvelope> journal) {
    return new ChainWriter(this, key, journal);
  }

  /**
   * Returns the root's entry if the chain admits the signer's envelopes, and otherwise throws
   * {@link RejectedException}. A node's refusal would prove nothing, and leave the write open until
   * it expired. This proof settles it before anything is sent.
   */
  @CanIgnoreReturnValue
  public Entry checkAdmitted(PublicKey signer) {
    Failure failure = Failure.of(Code.NO_RIGHTS, signer.toString(), 0);
    checkCurrent();
    return nodes
        .ask(node -> NodePages.through(light, node, light.current(node)).rootIfAdmitted(signer))
        .or(() -> readLinearizable().rootIfAdmitted(signer))
        .orElseThrow(() -> new RejectedException(failure, failure.message()));
  }

  /**
   * Returns the time by the validators' clocks. While no quorum answers, it goes by this machine's,
   * and by the difference that was last seen.
   */
  public Instant now() {
    clockLock.holding(() -> chainClock.claimReading() && hearsQuorum());
    return chainClock.now();
  }

  /** Whether more than 2/3 of the power answer just now, through any of the nodes. */
  public boolean hearsQuorum() {
    Deadline deadline = environment.deadline(ChainClock.SLOWEST_ANSWER.multipliedBy(2));
    for (NodeAddress node : nodes.inTurn()) {
      try {
        if (!deadline.hasPassed()
            && newRound()
                .hearsQuorum(nodes.rpc(node, deadline.orSooner(ChainClock.SLOWEST_ANSWER)))) {
          return true;
        }
      } catch (RuntimeException e) {
        LOG.debug("No quorum is heard through {}: {}", node, NodeProblem.of(node, e).reason());
      }
    }
    return false;
  }

  /** Signs commands that declare their fuel. The envelope's life begins now. */
  public Envelope sign(List<Command> commands, MessageSigner key) {
    return sign(commands, List.of(), settings.lifetime(), key);
  }

  public Envelope sign(
      List<Command> commands, List<Hold> holds, Duration lifetime, MessageSigner key) {

    // Expiry is in whole seconds, and rounding down could leave a short life none at all.
    Duration life = Collections.max(List.of(lifetime, Duration.ofSeconds(2)));
    long expiry = now().plus(life).getEpochSecond();
    return Envelope.sign(
        chainId(), environment.randomBytes(Envelope.NONCE_SIZE), expiry, commands, holds, key);
  }

  public String chainId() {
    return light.profile().trust().chainId();
  }

  /** Returns which shard the chain is, or 0 if it is a whole tree. */
  public int shard() {
    return Shard.numberOf(chainId());
  }

  /** Returns the Judge that the settings or the profile name. */
  public Optional<NodeAddress> judge() {
    return verdicts.judge();
  }

  private ProvedState under(VerifiedHeader header) {
    return new ProvedState(
        new NodePages(
            light,
            new NodePages.Asker() {
              @Override
              public <T> T ask(Function<EngineRpc, T> question) {
                verdicts.checkTrue(header.height());
                return nodes.ask(question);
              }
            }),
        header);
  }

  /** Returns the state under which a write was proved. */
  public ProvedState after(ProvedWrite written) {
    return under(written.provedBy());
  }

  /** Returns from which header on a verdict rules the chain out, or {@link Long#MAX_VALUE}. */
  public long firstFalseHeader() {
    return verdicts.firstFalseHeader();
  }

  /** As {@link #firstFalseHeader()}, by a profile and its Judge, and without asking a node. */
  public static long firstFalseHeader(Path profileFile, Profile profile, Environment environment) {
    VerdictTracker verdicts =
        new VerdictTracker(
            profileFile,
            ClientSettings.DEFAULT.withEnvironment(environment),
            new LightClient(profile, environment.clock()));
    verdicts.consultJudge(true);
    return verdicts.firstFalseHeader();
  }

  /** Connects to a Judge with the profile's credentials. */
  public JudgeClient connect(NodeAddress judge) {
    return new JudgeClient(judge, settings.timeout(), light.profile().credentials(), environment);
  }

  public boolean isClosed() {
    return upkeep.isClosed();
  }

  public CallBinder calls() {
    return calls;
  }

  public NodePool nodes() {
    return nodes;
  }

  public LightClient light() {
    return light;
  }

  public ClientSettings settings() {
    return settings;
  }

  public Environment environment() {
    return environment;
  }

  public Scheduler scheduler() {
    return environment.scheduler();
  }

  /** Returns pauses for a request that may have to wait for others, within the timeout. */
  public Backoff backoff(Duration first) {
    return new Backoff(nodes.newDeadline(), first, environment.random());
  }

  private ReadIndexRound newRound() {
    return new ReadIndexRound(light, chainClock, environment, environment.randomBytes(Hash.SIZE));
  }

  /**
   * Refuses to write, or to read the newest state, unless the profile and the chain can still be
   * believed.
   */
  void checkCurrent() {
    light.checkTrustingPeriod();
    verdicts.checkTrue(Long.MAX_VALUE - 1);
  }

  private ProvedState stateUnder(Function<EngineRpc, VerifiedHeader> header) {
    if (isClosed()) {
      throw new IllegalStateException("The client is closed.");
    }
    light.checkTrustingPeriod();
    return under(nodes.ask(header));
  }

  /**
   * A verified answer stays verified if the profile cannot be written, so that is only a warning.
   */
  private synchronized void save() {
    Profile learned = light.profile();
    if (learned.equals(saved)) {
      return;
    }
    try {
      Profile.update(profileFile, stored -> stored.merged(learned));
      saved = learned;
    } catch (InputException e) {
      LOG.warn("The profile will not remember the headers just verified. {}", e.getMessage());
    }
  }

  @Override
  public void close() {
    upkeep.close();
    save();
    forks.ifPresent(ForkDetector::close);
    nodes.close();
  }
}
