package io.quorate.node;

import static java.util.Objects.requireNonNullElse;

import io.quorate.machine.Lanes;
import io.quorate.machine.PartitionLearner;
import io.quorate.monitor.BlockSchedule;
import io.quorate.monitor.Claims;
import io.quorate.monitor.Incident;
import io.quorate.monitor.Monitor;
import io.quorate.monitor.MonitorSettings;
import io.quorate.node.jobs.JobRunner;
import io.quorate.node.jobs.JobService;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.runtime.PeriodicTasks;
import io.quorate.proxy.shards.ShardClients;
import io.quorate.store.Store;
import io.quorate.store.StoreException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's application with its monitor and its periodic tasks. It opens no socket, so it also runs
 * in a simulation.
 */
public final class NodeCore implements AutoCloseable {
  static final Duration OFTEN = Duration.ofMillis(250);
  static final Duration SELDOM = Duration.ofSeconds(5);
  private static final Logger LOG = LoggerFactory.getLogger(NodeCore.class);

  final Store store;
  final Retention retention;
  final Lanes lanes;
  final PeriodicTasks tasks;

  private final NodeConfig config;
  private final Environment environment;
  private final Claims claims;
  private final BlockSchedule schedule;
  private final ReadIndexService readIndexes;
  private final NodeApplication application;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile Monitor monitor;
  private volatile Supplier<List<NodeAddress>> aggregators = List::of;
  private OptionalLong disputed = OptionalLong.empty();
  private long logged;

  /** The store stays the caller's to close, after this. */
  public NodeCore(NodeConfig config, Store store, JobRunner runner, Environment environment) {
    this.config = config;
    this.store = store;
    this.environment = environment;
    MonitorSettings settings = config.monitor().get();
    RulesSwitch.repeatLastBlock(store, config.rollBackEngine());
    claims = new Claims(store, config.key());
    schedule = new BlockSchedule(config.heartbeat(), environment.scheduler());
    retention =
        new Retention(
            config.keep(), GenesisFile.evidenceAge(config.genesis()), environment.clock());
    lanes =
        new Lanes(
            new PartitionLearner(config.lanes(), config.checkpoint(), environment.scheduler()),
            false);
    readIndexes =
        new ReadIndexService(
            claims,
            config.release(),
            settings.trust().chainId(),
            config.votedHeight(),
            environment);
    application =
        new NodeApplication(
            config.release(),
            claims,
            schedule,
            config.drill(),
            lanes,
            config.snapshot(),
            settings.trust(),
            retention,
            readIndexes,
            environment);
    application.slowTo(config.capacity());
    monitor = follow(settings);
    tasks = new PeriodicTasks(environment.scheduler(), this::taskFailed);
    startTasks(settings, runner);
  }

  public NodeApplication application() {
    return application;
  }

  /** Completes when the node is closed, or with the fault that must stop it. */
  public CompletableFuture<Boolean> ended() {
    return ended;
  }

  Monitor monitor() {
    return monitor;
  }

  /** Has the node look for other shards' nodes through these aggregators. */
  void discoverThrough(Supplier<List<NodeAddress>> addresses) {
    aggregators = addresses;
  }

  private Monitor follow(MonitorSettings settings) {
    readIndexes.ask(settings.peers(), settings.credentials());
    application.announceJudge(settings.judge());
    return new Monitor(settings, claims, schedule, environment);
  }

  private void startTasks(MonitorSettings settings, JobRunner runner) {
    NodePool engine =
        new NodePool(List.of(settings.engine()), SELDOM, RpcCredentials.NONE, environment);
    closers.push(engine::close);
    tasks.every(OFTEN, () -> application.handovers().fetch(engine));
    tasks.every(OFTEN, application.snapshots()::prepare);
    var commands = new OwnCommands(settings.trust().chainId(), config.key(), engine, environment);
    followJobs(
        new JobService(claims, config.drill(), runner, this::monitor, commands::send, environment));
    var announcer = new UpgradeAnnouncer(config.release(), commands, environment);
    tasks.every(Duration.ofSeconds(1), () -> followUpgrades(announcer));
    tasks.every(SELDOM, this::followSettings);
    tasks.every(Duration.ofMinutes(1), this::logProgress);
    if (Shard.numberOf(settings.trust().chainId()) != 0) {
      Profile own =
          Profile.fresh(settings.trust(), environment.now())
              .reaching(List.of(settings.engine()), settings.credentials());
      var recovery =
          new CrossShardRecovery(
              settings.trust(),
              known ->
                  ShardClients.of(
                      known,
                      own.finding(aggregators.get()),
                      settings.folder().resolve("no-profile"),
                      environment),
              environment);
      closers.push(recovery::close);
      tasks.every(OFTEN, () -> store.newest().ifPresent(newest -> recovery.look(newest.state())));
    }
    if (config.keep() != Retention.ALL) {
      tasks.nowAndEvery(SELDOM, this::heedDisputes);
      tasks.every(OFTEN, this::prune);
      GenesisFile.EvidenceAge evidence = GenesisFile.evidenceAge(config.genesis());
      LOG.info(
          "Keeping the last {} heights, and those within the genesis's evidence age: {} blocks and"
              + " {} s.",
          config.keep(),
          evidence.blocks(),
          evidence.time().toSeconds());
    }
  }

  /** A block wakes the service at once, so that a short job takes no longer than its blocks do. */
  private void followJobs(JobService jobs) {
    closers.push(jobs::close);
    tasks.nowAndEvery(Duration.ofSeconds(1), jobs::look);
    application.holdHeightsFor(
        state -> {
          long needed = jobs.neededFrom(state);
          if (needed != Long.MAX_VALUE && jobs.wake()) {
            tasks.once(jobs::look);
          }
          return needed;
        });
  }

  private synchronized void followSettings() {
    MonitorSettings now = config.monitor().get();
    if (!tasks.isClosed() && !now.equals(monitor.settings())) {
      monitor.close();
      monitor = follow(now);
      LOG.info("The settings changed. The monitor now asks {} peer(s).", now.peers().size());
    }
  }

  /** While the Judge is away, its last word stands. */
  private void heedDisputes() {
    holdFor(disputed);
    OptionalLong now = monitor.disputedHeight();
    if (now.isPresent() && !now.equals(disputed)) {
      LOG.warn("Pruning waits for the open case at height {}.", now.getAsLong());
    }
    disputed = now;
    holdFor(now);
  }

  private void holdFor(OptionalLong judged) {
    retention.dispute(
        LongStream.concat(judged.stream(), monitor.incident().stream().mapToLong(Incident::height))
            .min());
  }

  private void prune() {
    boolean more = true;
    while (more && !ended.isDone()) {
      more = store.prune(retention.mark());
    }
  }

  private void logProgress() {
    long count = application.activity().transactions();
    if (count > logged) {
      LOG.info(
          "At height {}, after {} more transaction(s). Heights are kept from {} on.",
          store.newest().orElseThrow().height(),
          count - logged,
          store.oldestHeight().orElseThrow());
    }
    logged = count;
  }

  private void followUpgrades(UpgradeAnnouncer announcer) {
    try {
      application.checkRules();
    } catch (OutdatedReleaseException e) {
      ended.completeExceptionally(e);
    }
    store.newest().ifPresent(newest -> announcer.look(newest.state()));
  }

  /** A fault of the store stops the node. After any other, the task is tried again. */
  private void taskFailed(RuntimeException cause) {
    if (cause instanceof StoreException) {
      ended.completeExceptionally(cause);
    } else {
      LOG.warn(
          "A task failed, and will be tried again: {}",
          requireNonNullElse(cause.getMessage(), cause.toString()));
    }
  }

  @Override
  public synchronized void close() {
    ended.complete(true);
    tasks.close();
    closers.forEach(Runnable::run);
    monitor.close();
    readIndexes.close();
    lanes.close();
  }
}
