package io.quorate.proxy.shards;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.UnreachableException;
import io.quorate.machine.Wants;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.shard.Hold;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Threads;
import io.quorate.proxy.Written;
import io.quorate.proxy.rpc.Deadline;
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
final class Router {
  /**
   * A command that makes more new directories leaves them on the first shard, as each home takes
   * three steps.
   */
  static final int MOST_HOMES = 16;

  private static final int MOST_CARRIED_BYTES = 100_000;
  private static final int MOST_CARRIED_KEYS = 7;
  private static final int PLANNERS = 64;

  /** The longest that an envelope's locks last if this client dies. */
  private static final Duration CROSSING_LIFETIME = Duration.ofSeconds(15);

  private static final Duration PROBE_LASTS = Duration.ofSeconds(1);

  /** A shard that takes longer to answer gets no new directory. */
  private static final Duration HOME_PATIENCE = Duration.ofSeconds(3);

  private record Probe(CompletableFuture<?> answer, Deadline stale) {}

  final ThreadPoolExecutor planners =
      new ThreadPoolExecutor(
          PLANNERS,
          PLANNERS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> Threads.daemon("quorate-router", task));

  /** The functions that were seen to need more than their arguments. */
  final Set<String> rooted = ConcurrentHashMap.newKeySet();

  private final TreeWriter writer;
  private final Tree tree;
  private final Courier courier;
  private final Map<Integer, Probe> probes = new ConcurrentHashMap<>();
  private final Map<KeyPath, CompletableFuture<Boolean>> homing = new ConcurrentHashMap<>();

  Router(TreeWriter writer) {
    this.writer = writer;
    this.tree = writer.tree;
    this.courier = new Courier(tree.shards);
    planners.allowCoreThreadTimeOut(true);
  }

  static boolean isMove(Command command) {
    return command.then().stream().anyMatch(Statement.Move.class::isInstance);
  }

  /** Whether every shard keeps a copy of what the statement changes. */
  static boolean isForAll(Statement statement) {
    return statement instanceof Statement.Deploy
        || statement instanceof Statement.RemoveFunction
        || statement instanceof Statement.Withdraw
        || (statement instanceof Statement.Admin
            && !(statement instanceof Statement.Move
                || statement instanceof Statement.AddValidator
                || statement instanceof Statement.RemoveValidator));
  }

  /**
   * Sends a command to every shard, each on its own. One that had no need of it does not count as a
   * failure, so a repeat finishes the job.
   */
  CompletableFuture<Written> everywhere(Command command) {
    Map<Integer, CompletableFuture<Written>> parts =
        tree.shards.begin(tree.shards.numbers(), shard -> writer.on(shard).write(command));
    return CompletableFuture.allOf(parts.values().toArray(CompletableFuture<?>[]::new))
        .handle(
            (all, anyFailure) -> {
              List<Integer> missing =
                  parts.keySet().stream()
                      .filter(shard -> requireNonNull(parts.get(shard)).isCompletedExceptionally())
                      .toList();
              Optional<Written> reached =
                  parts.values().stream()
                      .filter(part -> !part.isCompletedExceptionally())
                      .map(CompletableFuture::join)
                      .min(Comparator.comparingInt(Router::rank));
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

  private static int rank(Written part) {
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
  List<Command> apart(Command puts) {
    Wants wants = new Wants(puts);
    for (Backoff backoff = new Backoff(tree.main().nodes().newDeadline()); ; ) {
      Map<KeyPath, Atlas.Found> places = locate(wants, backoff.deadline).orElse(null);
      if (places != null) {
        return puts.then().stream()
            .map(Statement.Put.class::cast)
            .collect(
                groupingBy(
                    put -> requireNonNull(places.get(put.key().directory())).shard(),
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

  static UnreachableException moving() {
    return new UnreachableException(
        "A directory is moving between shards, and has not arrived in time. Nothing was written.");
  }

  /**
   * Returns a written key of each directory that is yet to get a home. A key without a slash is no
   * directory so far, and stays on the first shard.
   */
  static Collection<KeyPath> homeless(Wants wants, Map<KeyPath, Atlas.Found> places) {
    return wants.written().stream()
        .filter(
            key -> !key.parent().isRoot() && requireNonNull(places.get(key.directory())).unborn())
        .collect(toMap(KeyPath::directory, key -> key, (first, later) -> first, LinkedHashMap::new))
        .values();
  }

  /**
   * Returns where a command's directories are, once the new ones have their homes; or nothing while
   * one is on its way.
   */
  Optional<Map<KeyPath, Atlas.Found>> locate(Wants wants, Deadline deadline) {
    Set<KeyPath> directories = Atlas.directories(wants.all());
    return tree.atlas
        .locate(directories)
        .flatMap(
            places -> {
              Collection<KeyPath> keys = homeless(wants, places);
              if (keys.size() > MOST_HOMES) {
                keys.forEach(key -> tree.atlas.settle(key.directory()));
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
              return keys.isEmpty() ? Optional.of(places) : tree.atlas.locate(directories);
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
        tree.atlas.settle(directory);
        return false;
      }
    } catch (OutcomeUnknownException e) {
      throw new UnreachableException(
          "The first shard did not give the new directory a home in time. Nothing was written.");
    }
    tree.atlas.forget(List.of(directory));
    new Removal(courier, Shard.FIRST, directory, () -> deadline).run();
    return true;
  }

  /** Returns a call with the proofs of its inputs, unless they are too many. */
  Optional<Statement.RunOn> carry(Expression call, List<Want> wants) {
    if (wants.size() > MOST_CARRIED_KEYS) {
      return Optional.empty();
    }
    Cut cut = tree.read(When.LINEARIZABLE, wants);
    List<Hold> inputs =
        wants.stream().map(want -> new Hold(cut.ownerOf(want.path()), want)).toList();
    List<ShardWire.Evidence> evidence =
        cut.states().stream()
            .map(
                state ->
                    courier.evidence(
                        state,
                        List.of(
                            state.proof(Want.withBarriers(Hold.wantsOf(state.shard(), inputs)))),
                        Tree.ANY))
            .toList();
    return Optional.of(new Statement.RunOn(call, inputs, evidence))
        .filter(
            run ->
                evidence.stream().mapToLong(ShardWire.Evidence::getSerializedSize).sum()
                    <= MOST_CARRIED_BYTES);
  }

  Written commit(int coordinator, Command command, List<Hold> holds) {
    Proxy proxy = tree.shards.get(coordinator);
    Envelope envelope =
        proxy.sign(
            List.of(command),
            holds,
            Collections.min(List.of(CROSSING_LIFETIME, proxy.settings().lifetime())),
            writer.key);
    Limits.check(
        "A command across shards",
        envelope.encode().size(),
        "bytes",
        Limits.CROSSING_BYTES / 2 - Envelope.OVERHEAD);
    writer.sending(envelope);
    return courier.commit(envelope, proxy.nodes().newDeadline());
  }

  /**
   * A request id is remembered by the shard that ran it, which had the command's first directory
   * then. This follows that directory back through its recent moves.
   *
   * @param alone whether the command has no other, and so can have had no effect while this one was
   *     unused
   */
  OptionalInt ranAt(String requestId, KeyPath directory, ShardWire.Place now, boolean alone) {
    long remembered =
        tree.main().settings().clock().instant().getEpochSecond()
            - Limits.REQUEST_ID_SECONDS
            - 2L * Limits.LIFETIME_SECONDS;
    ShardWire.Place place = now;
    for (long epoch = now.getEpoch();
        place.getTime() > remembered && (place.getOrigin() != 0 || !alone);
        epoch--) {
      int origin = Math.max(Shard.FIRST, place.getOrigin());
      Snapshot before = tree.shards.get(origin).readLinearizable();
      if (before.leaf(SystemKeys.request(writer.key.publicKey(), requestId)) != null) {
        return OptionalInt.of(origin);
      }
      boolean behind = before.height() < place.getOriginHeight();
      place = before.place(directory);
      if (behind || place.getEpoch() != epoch) {
        return ranAt(requestId);
      }
    }
    return OptionalInt.empty();
  }

  /** Asks every shard. */
  OptionalInt ranAt(String requestId) {
    Bytes request = SystemKeys.request(writer.key.publicKey(), requestId);
    for (Backoff backoff = new Backoff(tree.main().nodes().newDeadline()); ; ) {
      Cut cut =
          new Cut(
              tree.shards,
              tree.shards.each(
                  tree.shards.numbers(), shard -> tree.shards.get(shard).readLinearizable()),
              Map.of());
      if (cut.isConsistent()) {
        return cut.states().stream()
            .filter(state -> state.leaf(request) != null)
            .mapToInt(Snapshot::shard)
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
  CompletableFuture<?> probe(List<Integer> shards) {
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
