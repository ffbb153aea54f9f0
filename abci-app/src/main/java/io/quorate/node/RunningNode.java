package io.quorate.node;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.quorate.abci.AbciServer;
import io.quorate.client.QuorateException;
import io.quorate.discovery.Agent;
import io.quorate.discovery.Providers;
import io.quorate.machine.Lanes;
import io.quorate.machine.PartitionLearner;
import io.quorate.monitor.BlockSchedule;
import io.quorate.monitor.Claims;
import io.quorate.monitor.Incident;
import io.quorate.monitor.Monitor;
import io.quorate.monitor.MonitorSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.runtime.Threads;
import io.quorate.proxy.shards.ShardClients;
import io.quorate.store.Store;
import io.quorate.store.StoreException;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's application with all that runs beside it: the monitor, the metrics, and its chores. */
public final class RunningNode implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);
  private static final Duration OFTEN = Duration.ofMillis(250);
  private static final Duration SELDOM = Duration.ofSeconds(5);

  /** Opens something that listens. */
  private interface Listener<T> {
    T open() throws IOException;
  }

  private final NodeConfig plan;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final ScheduledExecutorService chores =
      Executors.newScheduledThreadPool(6, task -> Threads.daemon("quorate-chore", task));
  private final AtomicReference<Monitor> monitor = new AtomicReference<>();
  private OptionalLong disputed = OptionalLong.empty();
  private long logged;

  /** Listens at once, or throws with the cause. */
  public RunningNode(NodeConfig plan) {
    this.plan = plan;
    try {
      start();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns when the node is closed, or throws what stopped it. */
  public void await() {
    var unused = Threads.await(ended);
  }

  private void start() {
    checkDisk();
    Store store = Store.open(plan.store());
    closers.push(store::close);
    MonitorSettings watching = plan.monitor().get();
    Claims claims = new Claims(store, plan.key());
    BlockSchedule schedule = new BlockSchedule(plan.heartbeat());
    GenesisFile.EvidenceAge evidence = GenesisFile.evidenceAge(plan.genesis());
    Retention retention = new Retention(plan.keep(), evidence, Clock.systemUTC());
    Lanes lanes =
        new Lanes(
            new PartitionLearner(
                plan.lanes(),
                plan.checkpoint(),
                task -> Threads.daemon("quorate-partitioner", task).start()),
            false);
    closers.push(lanes::close);
    var readIndexes =
        new ReadIndexService(
            claims, watching.trust().chainId(), plan.votedHeight(), Clock.systemUTC());
    closers.push(readIndexes::close);
    readIndexes.ask(watching.peers(), watching.credentials());
    var application =
        new NodeApplication(
            claims,
            schedule,
            plan.drill(),
            lanes,
            plan.snapshot(),
            watching.trust(),
            retention,
            readIndexes,
            Clock.systemUTC());
    application.slowTo(plan.capacity());
    application.announceJudge(watching.judge());
    plan.sync()
        .filter(sync -> !NodeApplication.hasRunBlocks(store))
        .ifPresent(sync -> relay(sync, store, watching));
    monitor.set(new Monitor(watching, claims, schedule));
    closers.push(() -> monitor().close());
    closers.push(
        listen(
                List.of(plan.metrics()),
                "--metrics",
                () ->
                    new MetricsServer(
                        plan, store, application.activity(), retention, this::monitor))
            ::close);
    AbciServer server =
        listen(plan.abci(), "--abci", () -> new AbciServer(plan.abci(), application));
    closers.push(server::close);
    var unused = server.ended().whenComplete((done, failure) -> fail(failure));
    NodePool engine = new NodePool(List.of(watching.engine()), SELDOM);
    closers.push(engine::close);

    repeat(OFTEN, () -> application.handovers().fetch(engine));
    repeat(OFTEN, application.snapshots()::prepare);
    repeat(OFTEN, () -> new Checkpoint(plan.store()).serve(store, application::whileStill));
    repeat(OFTEN, this::checkDisk);
    repeat(
        SELDOM,
        () -> {
          MonitorSettings now = plan.monitor().get();
          if (!now.equals(monitor().settings())) {
            monitor().close();
            monitor.set(new Monitor(now, claims, schedule));
            readIndexes.ask(now.peers(), now.credentials());
            application.announceJudge(now.judge());
            LOG.info("The settings changed. The monitor now asks {} peer(s).", now.peers().size());
          }
        });
    repeat(OFTEN, new Checkpoint(plan.store())::clearIfAbandoned);
    repeat(Duration.ofMinutes(1), () -> logProgress(store, application.activity()));
    Agent agent =
        new Agent(
            plan.agent(),
            plan.key(),
            watching.credentials(),
            Providers.of(
                watching.trust().chainId(),
                plan.store(),
                new Providers.Node(
                    () -> store.newest().map(Store.Version::height),
                    () -> store.oldestHeight().stream().boxed().findAny(),
                    () ->
                        application
                            .activity()
                            .perBusySecond(
                                Math.max(
                                    lanes.report().getTotal().getCommands(),
                                    application.activity().transactions())))));
    closers.push(agent::close);
    repeat(OFTEN, agent::tick);
    int shard = Shard.numberOf(watching.trust().chainId());
    if (shard != 0) {
      CrossShardRecovery finisher =
          new CrossShardRecovery(
              watching.trust(),
              known ->
                  ShardClients.of(
                      known,
                      shard,
                      watching.engine(),
                      agent.aggregators(),
                      watching.credentials(),
                      watching.folder().resolve("no-profile")));
      closers.push(finisher::close);
      repeat(OFTEN, () -> store.newest().ifPresent(newest -> finisher.look(newest.state())));
    }
    if (plan.keep() != Retention.ALL) {
      repeat(SELDOM, () -> heedDisputes(retention));
      repeat(OFTEN, () -> prune(store, retention));
      LOG.info(
          "Keeping the last {} heights, and those within the genesis's evidence age: {} blocks and"
              + " {} s.",
          plan.keep(),
          evidence.blocks(),
          evidence.time().toSeconds());
    }
    LOG.info(
        "Listening for the engine on {}, with metrics on port {}. The store is at height {}.",
        describe(plan.abci()),
        plan.metrics().getPort(),
        store.newest().map(Store.Version::height).orElse(0L));
  }

  private void relay(NodeConfig.Sync sync, Store store, MonitorSettings watching) {
    int port = sync.relayPort();
    try {
      sync.renewTrust().run();
    } catch (QuorateException e) {
      LOG.warn(
          "The state sync will start from an older header, which the peers may have pruned. {}",
          e.getMessage());
    }
    if (store.newest().isPresent()) {
      LOG.warn(
          "A state was fetched, but no block followed it. If the engine does not start, run"
              + " 'quorate node reset --sync'.");
    }
    SyncRelay relay =
        listen(
            List.of(InetSocketAddress.createUnresolved("127.0.0.1", port)),
            "another base port",
            () -> new SyncRelay(port, plan.genesis(), watching));
    closers.push(relay::close);
    repeat(
        SELDOM,
        () -> {
          if (NodeApplication.hasRunBlocks(store)) {
            relay.close();
          }
        });
  }

  private Monitor monitor() {
    return requireNonNull(monitor.get());
  }

  /** While the Judge is away, its last word stands. */
  private void heedDisputes(Retention retention) {
    Consumer<OptionalLong> heed =
        judged ->
            retention.dispute(
                LongStream.concat(
                        judged.stream(), monitor().incident().stream().mapToLong(Incident::height))
                    .min());
    heed.accept(disputed);
    OptionalLong now = monitor().disputedHeight();
    if (now.isPresent() && !now.equals(disputed)) {
      LOG.warn("Pruning waits for the open case at height {}.", now.getAsLong());
    }
    disputed = now;
    heed.accept(now);
  }

  private void prune(Store store, Retention retention) {
    boolean more = true;
    while (more && !ended.isDone()) {
      more = store.prune(retention.mark());
    }
  }

  /** Stopping early spares the engine's stores a write that is cut short. */
  private void checkDisk() {
    File disk = requireNonNull(plan.store().getParent()).toFile();
    long free = disk.getUsableSpace();
    if (disk.exists() && free < plan.leastFree()) {
      throw new StoreException(
          String.format(
              Locale.ROOT,
              "The disk of %s is full: %,d bytes are free, and the node needs %,d (--min-free)."
                  + " Make room, and start it again.",
              disk,
              free,
              plan.leastFree()));
    }
  }

  private void logProgress(Store store, BlockMetrics activity) {
    long count = activity.transactions();
    if (count > logged) {
      LOG.info(
          "At height {}, after {} more transaction(s). Heights are kept from {} on.",
          store.newest().orElseThrow().height(),
          count - logged,
          store.oldestHeight().orElseThrow());
    }
    logged = count;
  }

  /**
   * A fault of the store stops the node. Any other is logged when it is new, and the chore is tried
   * again.
   */
  private void repeat(Duration pause, Runnable chore) {
    var last = new AtomicReference<String>("");
    var unused =
        chores.scheduleWithFixedDelay(
            () -> {
              try {
                chore.run();
                last.set("");
              } catch (StoreException e) {
                fail(e);
              } catch (RuntimeException e) {
                if (!ended.isDone() && !e.toString().equals(last.getAndSet(e.toString()))) {
                  LOG.warn(
                      "A chore failed, and will be tried again: {}",
                      requireNonNullElse(e.getMessage(), e.toString()));
                }
              }
            },
            0,
            pause.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  private void fail(@Nullable Throwable cause) {
    if (cause != null) {
      ended.completeExceptionally(
          cause instanceof CompletionException ? requireNonNull(cause.getCause()) : cause);
    }
  }

  private static <T> T listen(List<SocketAddress> addresses, String remedy, Listener<T> listener) {
    try {
      return listener.open();
    } catch (IOException e) {
      throw new InputException(
          "Cannot listen on %s: %s. Stop the program that has the address, or choose another with"
              + " %s.",
          describe(addresses), e.getMessage(), remedy);
    }
  }

  private static String describe(List<SocketAddress> addresses) {
    return addresses.stream()
        .map(
            address ->
                address instanceof InetSocketAddress tcp
                    ? tcp.getHostString() + ":" + tcp.getPort()
                    : address.toString())
        .collect(joining(" and "));
  }

  /** A commit that is under way ends first. */
  @Override
  public synchronized void close() {
    ended.complete(true);
    chores.shutdownNow();
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
