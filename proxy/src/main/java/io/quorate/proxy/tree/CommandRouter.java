package io.quorate.proxy.tree;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.machine.AccessList;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.runtime.Backoff;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Threads;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.shards.DirectoryMove;
import io.quorate.proxy.shards.ShardMap;
import io.quorate.proxy.shards.StepRelayer;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * What all of one writer's commands need on their way: homes for new directories, carried inputs,
 * and commits across shards.
 */
public final class CommandRouter {
  /**
   * A command that makes more new directories leaves them on the first shard, as each home takes
   * three steps.
   */
  public static final int MOST_HOMES = 16;

  private static final int MOST_CARRIED_BYTES = 100_000;
  private static final int MOST_CARRIED_KEYS = 7;
  private static final int PLANNERS = 64;

  /** The longest that an envelope's locks last if this client dies. */
  private static final Duration CROSSING_LIFETIME = Duration.ofSeconds(15);

  private static final Duration PROBE_LASTS = Duration.ofSeconds(1);

  /** A shard that takes longer to answer gets no new directory. */
  private static final Duration HOME_PATIENCE = Duration.ofSeconds(3);

  private record Probe(CompletableFuture<?> answer, Deadline stale) {}

  public final ThreadPoolExecutor planners =
      new ThreadPoolExecutor(
          PLANNERS,
          PLANNERS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> Threads.daemon("quorate-router", task));

  /** The functions that were seen to need more than their arguments. */
  public final Set<String> rooted = ConcurrentHashMap.newKeySet();

  private final TreeWriter writer;
  private final TreeClient tree;
  private final StepRelayer relayer;
  private final Map<Integer, Probe> probes = new ConcurrentHashMap<>();
  private final Map<KeyPath, CompletableFuture<Boolean>> homing = new ConcurrentHashMap<>();

  public CommandRouter(TreeWriter writer) {
    this.writer = writer;
    this.tree = writer.tree;
    this.relayer = new StepRelayer(tree.shards);
    planners.allowCoreThreadTimeOut(true);
  }

  public static boolean isMove(Command command) {
    return command.then().stream().anyMatch(Statement.Move.class::isInstance);
  }

  /**
   * Sends a command to every shard, each on its own. One that had no need of it does not count as a
   * failure, so a repeat finishes the job.
   */
  public CompletableFuture<ProvedWrite> everywhere(Command command) {
    Map<Integer, CompletableFuture<ProvedWrite>> parts =
        tree.shards.begin(tree.shards.numbers(), shard -> writer.on(shard).write(command));
    return CompletableFuture.allOf(parts.values().toArray(CompletableFuture<?>[]::new))
        .handle(
            (all, anyFailure) -> {
              List<Integer> missing =
                  parts.keySet().stream()
                      .filter(shard -> requireNonNull(parts.get(shard)).isCompletedExceptionally())
                      .toList();
              Optional<ProvedWrite> reached =
                  parts.values().stream()
                      .filter(part -> !part.isCompletedExceptionally())
                      .map(CompletableFuture::join)
                      .min(Comparator.comparingInt(CommandRouter::rank));
              if (anyFailure != null) {
                RuntimeException cause = Threads.cause(anyFailure);
                throw reached.isEmpty()
                    ? cause
                    : new OutcomeUnknownException(
                        reached.get().id(),
                        null,
                        "Every shard needs this change, and "
                            + missing
                            + " did not confirm it. Repeat it. "
                            + cause.getMessage());
              }
              return reached.orElseThrow();
            });
  }

  private static int rank(ProvedWrite part) {
    Failure failure = part.outcome().failure();
    // A shard on which the change still waits for approvals outweighs those where it took effect.
    return failure == null
        ? (part.command().missingApprovals(part.outcome()) > 0 ? 1 : 2)
        : Stream.of(
                    Code.NO_SUCH_GRANT,
                    Code.ALREADY_MEMBER,
                    Code.NOT_A_MEMBER,
                    Code.NO_SUCH_FUNCTION,
                    Code.NOT_APPROVED)
                .anyMatch(failure::is)
            ? 3
            : 0;
  }

  /**
   * Splits puts by their shards. Each part's request id names its keys, as the split may be another
   * next time.
   */
  public List<Command> apart(Command puts) {
    AccessList accesses = new AccessList(puts);
    for (Backoff backoff = new Backoff(tree.main().nodes().newDeadline()); ; ) {
      Map<KeyPath, ShardMap.Found> locations = locate(accesses, backoff.deadline).orElse(null);
      if (locations != null) {
        return puts.then().stream()
            .map(Statement.Put.class::cast)
            .collect(
                groupingBy(
                    put -> requireNonNull(locations.get(put.key().directory())).shard(),
                    TreeMap::new,
                    toList()))
            .values()
            .stream()
            .map(
                part ->
                    Command.of(part.toArray(Statement[]::new))
                        .withRequestId(
                            puts.requestId()
                                + " "
                                + Hash.of(
                                    Bytes.utf8(
                                        part.stream()
                                            .map(put -> put.key().toString())
                                            .collect(joining("\n"))))))
            .toList();
      }
      if (!backoff.pause()) {
        throw moving();
      }
    }
  }

  public static UnreachableException moving() {
    return new UnreachableException(
        "A directory is moving between shards, and has not arrived in time. Nothing was written.");
  }

  /**
   * Returns a written key of each directory that is yet to get a home. A key without a slash is no
   * directory so far, and stays on the first shard.
   */
  public static Collection<KeyPath> homeless(
      AccessList accesses, Map<KeyPath, ShardMap.Found> locations) {
    return accesses.written().stream()
        .filter(
            key ->
                !key.parent().isRoot() && requireNonNull(locations.get(key.directory())).unborn())
        .collect(toMap(KeyPath::directory, key -> key, (first, later) -> first, LinkedHashMap::new))
        .values();
  }

  /**
   * Returns where a command's directories are, once the new ones have their homes; or nothing while
   * one is on its way.
   */
  public Optional<Map<KeyPath, ShardMap.Found>> locate(AccessList accesses, Deadline deadline) {
    Set<KeyPath> directories = ShardMap.directories(accesses.all());
    return tree.shardMap
        .locate(directories)
        .flatMap(
            locations -> {
              Collection<KeyPath> keys = homeless(accesses, locations);
              if (keys.size() > MOST_HOMES) {
                keys.forEach(key -> tree.shardMap.settle(key.directory()));
              } else {
                try {
                  keys.stream()
                      .map(
                          key ->
                              homing.computeIfAbsent(
                                  key.directory(),
                                  directory ->
                                      CompletableFuture.supplyAsync(
                                          () -> home(key, deadline), tree.shards.threads)))
                      .toList()
                      .forEach(Threads::await);
                } finally {
                  keys.forEach(key -> homing.remove(key.directory()));
                }
              }
              return keys.isEmpty() ? Optional.of(locations) : tree.shardMap.locate(directories);
            });
  }

  private boolean home(KeyPath key, Deadline deadline) {
    int shard = writer.dispatcher.home();
    KeyPath directory = key.directory();
    if (!probe(List.of(shard))
        .handle((all, failure) -> failure == null)
        .completeOnTimeout(false, HOME_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join()) {
      writer.dispatcher.rest(shard);
      shard = Shard.FIRST;
    }
    try {
      if (shard == Shard.FIRST
          || writer
                  .on(Shard.FIRST)
                  .write(Command.of(new Statement.Home(key, shard)))
                  .outcome()
                  .failure()
              != null) {
        tree.shardMap.settle(directory);
        return false;
      }
    } catch (OutcomeUnknownException e) {
      throw new UnreachableException(
          "The first shard did not give the new directory a home in time. Nothing was written.");
    }
    tree.shardMap.forget(List.of(directory));
    new DirectoryMove(relayer, Shard.FIRST, directory, () -> deadline).run();
    return true;
  }

  /** Returns a call with the proofs of its inputs, unless they are too many. */
  public Optional<Statement.RunOn> carry(Expression call, List<KeyAccess> accesses) {
    if (accesses.size() > MOST_CARRIED_KEYS) {
      return Optional.empty();
    }
    ConsistentCut cut = tree.read(ReadConsistency.LINEARIZABLE, accesses);
    List<Hold> inputs =
        accesses.stream().map(access -> new Hold(cut.ownerOf(access.path()), access)).toList();
    List<ShardWire.Evidence> evidence =
        cut.states().stream()
            .map(
                state ->
                    relayer.evidence(
                        state,
                        List.of(
                            state.proof(Barriers.withKeys(Hold.accessesOf(state.shard(), inputs)))),
                        TreeClient.ANY))
            .toList();
    return Optional.of(new Statement.RunOn(call, inputs, evidence))
        .filter(
            run ->
                evidence.stream().mapToLong(ShardWire.Evidence::getSerializedSize).sum()
                    <= MOST_CARRIED_BYTES);
  }

  public ProvedWrite commit(int coordinator, Command command, List<Hold> holds) {
    ChainClient chain = tree.shards.get(coordinator);
    Envelope envelope =
        chain.sign(
            List.of(command),
            holds,
            Collections.min(List.of(CROSSING_LIFETIME, chain.settings().lifetime())),
            writer.key);
    Limits.check(
        "A command across shards",
        envelope.encode().size(),
        "bytes",
        Limits.CROSSING_BYTES / 2 - Envelope.OVERHEAD);
    writer.sending(envelope);
    return relayer.commit(envelope, chain.nodes().newDeadline());
  }

  /**
   * A request id is remembered by the shard that ran it, which had the command's first directory
   * then. This follows that directory back through its recent moves.
   *
   * @param alone whether the command has no other, and so can have had no effect while this one was
   *     unused
   */
  public OptionalInt ranAt(
      String requestId, KeyPath directory, ShardWire.Location now, boolean alone) {
    long remembered =
        tree.main().settings().clock().instant().getEpochSecond()
            - Limits.REQUEST_ID_SECONDS
            - 2L * Limits.LIFETIME_SECONDS;
    ShardWire.Location location = now;
    for (long epoch = now.getEpoch();
        location.getTime() > remembered && (location.getOrigin() != 0 || !alone);
        epoch--) {
      int origin = Math.max(Shard.FIRST, location.getOrigin());
      ProvedState before = tree.shards.get(origin).readLinearizable();
      if (before.leaf(SystemKeys.request(writer.key.publicKey(), requestId)) != null) {
        return OptionalInt.of(origin);
      }
      boolean behind = before.height() < location.getOriginHeight();
      location = before.location(directory);
      if (behind || location.getEpoch() != epoch) {
        return ranAt(requestId);
      }
    }
    return OptionalInt.empty();
  }

  /** Asks every shard. */
  public OptionalInt ranAt(String requestId) {
    Bytes request = SystemKeys.request(writer.key.publicKey(), requestId);
    for (Backoff backoff = new Backoff(tree.main().nodes().newDeadline()); ; ) {
      ConsistentCut cut =
          new ConsistentCut(
              tree.shards,
              tree.shards.each(
                  tree.shards.numbers(), shard -> tree.shards.get(shard).readLinearizable()),
              Map.of());
      if (cut.isConsistent()) {
        return cut.states().stream()
            .filter(state -> state.leaf(request) != null)
            .mapToInt(ProvedState::shard)
            .findFirst();
      }
      if (!backoff.pause()) {
        throw new UnreachableException(
            "The shards' nodes are too far apart to tell whether the request id has run. Nothing"
                + " was written.");
      }
    }
  }

  /**
   * Ends when these shards have all proved that they admit the signer. Callers share each answer,
   * or each failure.
   */
  public CompletableFuture<?> probe(List<Integer> shards) {
    return CompletableFuture.allOf(
        shards.stream()
            .map(
                shard ->
                    probes
                        .compute(
                            shard,
                            (same, last) ->
                                last != null
                                        && (!last.answer().isDone() || !last.stale().hasPassed())
                                    ? last
                                    : new Probe(
                                        CompletableFuture.runAsync(
                                            () ->
                                                tree.shards
                                                    .get(shard)
                                                    .checkAdmitted(writer.key.publicKey()),
                                            tree.shards.threads),
                                        Deadline.in(PROBE_LASTS)))
                        .answer())
            .toArray(CompletableFuture<?>[]::new));
  }
}
