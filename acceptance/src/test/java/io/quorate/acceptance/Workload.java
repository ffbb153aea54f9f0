package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.client.VerificationFailedException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Rule;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.TxnLanguage;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Clients with a profile each, who use a few keys at random and note all that they see. */
final class Workload implements AutoCloseable {
  /** A fault planted in the clients, which the checker must find. */
  enum Bug {
    NONE,
    LOSES_WRITES,
    REPEATS_WRITES,
    READS_OLD_STATE
  }

  private static final int CLIENTS = 6;
  private static final ClientSettings HASTY =
      ClientSettings.DEFAULT.withTimeout(Duration.ofSeconds(4));

  private final Queue<Step> steps = new ConcurrentLinkedQueue<>();
  private final Map<CommandId, BiFunction<Outcome, Long, Step>> unsettled =
      new ConcurrentHashMap<>();
  private final AtomicLong writes = new AtomicLong();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> clients = new ArrayList<>();
  private final TestCluster cluster;
  private final Bug bug;
  private final Duration pause;
  private final List<String> keys;
  private final long first;
  private volatile boolean ending;

  Workload(TestCluster cluster, long seed, Bug bug, Duration pause) {
    this.pause = pause;
    this.cluster = cluster;
    this.bug = bug;
    keys = Stream.of("counter", "a", "b", "c").map(name -> bug + "/" + name).toList();
    first = cluster.write(keys.stream().map(key -> key + "=0").toArray(String[]::new)).height();
    for (int id = 0; id < CLIENTS; id++) {
      List<NodeAddress> nodes =
          new ArrayList<>(cluster.cluster.nodes().stream().map(NodeHome::rpc).toList());
      Collections.rotate(nodes, id);
      Path profile = cluster.user.home.profile(bug + "-" + id);
      Profile.fresh(GenesisFile.trust(cluster.cluster.genesis()), Instant.now())
          .reaching(nodes)
          .write(profile);
      Client client = new Client(id, new Random(seed + id));
      clients.add(threads.submit(() -> client.run(profile)));
    }
  }

  void awaitWrites(int more) {
    long goal = writes.get() + more;
    User.patiently().until(() -> writes.get() >= goal || clients.stream().anyMatch(Future::isDone));
  }

  /** Ends the clients, settles every unknown outcome, and reads each key once more. */
  List<Step> finish() {
    ending = true;
    assertThat(clients).allSatisfy(client -> assertThat(client).succeedsWithin(User.PATIENCE));
    try (ChainClient chain = cluster.user.chain(TestCluster.PATIENT)) {
      unsettled.forEach(
          (id, step) -> {
            Fate fate =
                User.patiently()
                    .until(
                        () -> chain.read().fate(id.envelope()),
                        found -> found != Fate.Missing.NOT_YET);
            assertThat(fate).isNotEqualTo(Fate.Missing.TOO_LONG_AGO);
            if (fate instanceof Fate.Ran ran && ran.record().outcome(id).failure() == null) {
              steps.add(step.apply(ran.record().outcome(id), ran.record().height()));
            }
          });
      long began = System.nanoTime();
      ProvedState last = chain.read();
      keys.forEach(key -> steps.add(read(CLIENTS, Step.Kind.READ, key, last, began)));
    }
    return List.copyOf(steps);
  }

  int unknownOutcomes() {
    return unsettled.size();
  }

  private static Step read(int client, Step.Kind kind, String key, ProvedState state, long began) {
    return new Step(
        client,
        kind,
        key,
        "",
        "",
        state.get(KeyPath.parse(key)).map(Bytes::text).orElse("absent"),
        state.height(),
        began,
        System.nanoTime(),
        false);
  }

  private final class Client {
    private final int id;
    private final Random random;
    private final Map<String, String> seen = new HashMap<>();

    Client(int id, Random random) {
      this.id = id;
      this.random = random;
    }

    void run(Path profile) {
      try (ChainClient chain = new ChainClient(profile, HASTY);
          ChainWriter writer = chain.writer(cluster.admin())) {
        for (int turn = 0; !ending; turn++) {
          Testbed.sleep(pause);
          try {
            act(chain, writer, id + "-" + turn)
                .filter(step -> step.height() >= first)
                .ifPresent(
                    step -> {
                      steps.add(step);
                      seen.put(step.key(), step.written().orElse(step.result()));
                      step.written().ifPresent(unused -> writes.incrementAndGet());
                    });
          } catch (QuorateException e) {
            // No node lies here, so only being behind may fail a check.
            if (e instanceof VerificationFailedException failed
                && failed.rule() != Rule.FRESH
                && failed.rule() != Rule.NO_GOING_BACK) {
              throw e;
            }
            Environment.SYSTEM.deadline(User.PATIENCE).pause(Duration.ofMillis(200));
          }
        }
      }
    }

    private Optional<Step> act(ChainClient chain, ChainWriter writer, String value) {
      Step.Kind kind = List.of(Step.Kind.values()).get(random.nextInt(Step.Kind.values().length));
      boolean reads = kind == Step.Kind.STALE_READ || kind == Step.Kind.READ;
      String key =
          keys.get(kind == Step.Kind.INCREMENT ? 0 : random.nextInt(reads ? 0 : 1, keys.size()));
      long began = System.nanoTime();
      if (reads) {
        ProvedState state = kind == Step.Kind.STALE_READ ? chain.readStale() : chain.read();
        return Optional.of(
            read(
                id,
                kind,
                key,
                bug == Bug.READS_OLD_STATE
                    ? chain.readAt(Math.max(first, state.height() - 4))
                    : state,
                began));
      }
      String expected = seen.getOrDefault(key, "0");
      Command plain =
          TestCluster.command(
              kind == Step.Kind.INCREMENT ? "increment(" + key + ")" : key + "=" + value);
      Command command =
          kind != Step.Kind.SWAP
              ? plain
              : new Command(
                  List.of(TxnLanguage.condition(key + "=" + expected)),
                  plain.then(),
                  List.of(),
                  Command.AUTOMATIC);
      Function<Boolean, BiFunction<Outcome, Long, Step>> step =
          late ->
              (outcome, height) ->
                  new Step(
                      id,
                      kind,
                      key,
                      expected,
                      value,
                      kind == Step.Kind.SWAP
                          ? Boolean.toString(!outcome.otherwise())
                          : outcome.value().text(),
                      height,
                      began,
                      System.nanoTime(),
                      late);
      try {
        if (bug == Bug.REPEATS_WRITES && kind == Step.Kind.INCREMENT) {
          writer.write(command).orThrow();
        }
        ProvedWrite written =
            writer
                .write(bug == Bug.LOSES_WRITES && kind == Step.Kind.WRITE ? Command.of() : command)
                .orThrow();
        return Optional.of(step.apply(false).apply(written.outcome(), written.height()));
      } catch (OutcomeUnknownException e) {
        unsettled.put(CommandId.parse(e.id()), step.apply(true));
        return Optional.empty();
      }
    }
  }

  @Override
  public void close() {
    ending = true;
    threads.shutdownNow();
  }
}
