package io.quorate.proxy.routing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.machine.AccessList;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.chain.CallBinder;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.runtime.Backoff;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Permits;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.shards.ConsistentReader;
import io.quorate.proxy.shards.ShardClients;
import io.quorate.proxy.shards.ShardMap;
import io.quorate.proxy.shards.StepRelayer;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * The ways in which one writer's commands can reach the shards: to all of them, to one, with
 * carried inputs, or by a commit across several.
 */
public final class CommandRouter {
  private static final int MOST_CARRIED_BYTES = 100_000;
  private static final int MOST_CARRIED_KEYS = 7;
  private static final int PLANNERS = 64;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);

  /** The longest that an envelope's locks last if this client dies. */
  private static final Duration CROSSING_LIFETIME = Duration.ofSeconds(15);

  /** What a shard says if it had no need of a change. */
  private static final List<Code> NEEDLESS =
      List.of(
          Code.NO_SUCH_GRANT,
          Code.NO_SUCH_CALL_GRANT,
          Code.ALREADY_MEMBER,
          Code.NOT_A_MEMBER,
          Code.NO_SUCH_FUNCTION,
          Code.NOT_APPROVED);

  final ShardClients shards;
  final ShardMap map;
  final ShardWriters writers;
  final Dispatcher dispatcher;
  final DirectoryHomes homes;
  final LockTurns turns;

  /** Runs what must ask the shards before a command can be sent. */
  final Executor planners;

  /** The functions that were seen to need more than their arguments. */
  final Set<String> statefulFunctions = ConcurrentHashMap.newKeySet();

  private final ConsistentReader reader;
  private final AdmissionProbes probes;
  private final StepRelayer relayer;
  private final Scheduler scheduler;

  public CommandRouter(
      ShardClients shards,
      ShardMap map,
      ConsistentReader reader,
      ShardWriters writers,
      Dispatcher dispatcher) {
    this.shards = shards;
    this.map = map;
    this.reader = reader;
    this.writers = writers;
    this.dispatcher = dispatcher;
    this.scheduler = shards.environment().scheduler();
    this.planners = new Permits(scheduler, PLANNERS).executor();
    this.probes = new AdmissionProbes(shards, writers.signer());
    this.relayer = new StepRelayer(shards);
    this.turns = new LockTurns(shards, scheduler);
    this.homes = new DirectoryHomes(map, writers, dispatcher, probes, relayer, scheduler);
  }

  /**
   * Sends a command to every shard, each on its own. One that had no need of it does not count as a
   * failure, so a repeat finishes the job.
   */
  CompletableFuture<ProvedWrite> toEveryShard(Command command) {
    if (command.rules() != Rules.V1) {
      // A shard that is down must not keep the change from the others.
      shards
          .attemptEach(shards.numbers(), shard -> shards.get(shard).readSettled().header())
          .values()
          .stream()
          .flatMap(answer -> Futures.result(answer).stream())
          .forEach(newest -> CallBinder.checkRules(command, newest));
    }
    Map<Integer, CompletableFuture<ProvedWrite>> parts =
        shards.begin(shards.numbers(), shard -> writers.on(shard).write(command));
    return Futures.all(parts.values())
        .handle(
            (all, anyFailure) -> {
              Optional<ProvedWrite> reached =
                  parts.values().stream()
                      .flatMap(part -> Futures.result(part).stream())
                      .min(Comparator.comparingInt(CommandRouter::rank));
              if (anyFailure == null) {
                return reached.orElseThrow();
              }
              RuntimeException cause = Futures.cause(anyFailure);
              List<Integer> missing =
                  parts.keySet().stream()
                      .filter(shard -> requireNonNull(parts.get(shard)).isCompletedExceptionally())
                      .toList();
              throw reached.isEmpty()
                  ? cause
                  : new OutcomeUnknownException(
                      reached.get().id().toString(),
                      null,
                      "Every shard needs this change, and "
                          + missing
                          + " did not confirm it. Repeat it. "
                          + cause.getMessage());
            });
  }

  /**
   * The part with the lowest rank speaks for all: a failure, then a wait for approvals, then a
   * change.
   */
  private static int rank(ProvedWrite part) {
    Failure failure = part.outcome().failure();
    if (failure != null) {
      return NEEDLESS.stream().anyMatch(failure::is) ? 3 : 0;
    }
    return part.command().missingApprovals(part.outcome()) > 0 ? 1 : 2;
  }

  /**
   * Splits puts by their shards. Each part's request id names its keys, as the split may be another
   * next time.
   */
  public List<Command> apart(Command puts, ChainClient main) {
    Backoff backoff = main.backoff(FIRST_PAUSE);
    Map<KeyPath, ShardMap.Found> locations =
        backoff
            .retry(() -> homes.locate(new AccessList(puts), backoff.deadline()))
            .orElseThrow(ShardMap::notArrived);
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

  /** Returns a call with the proofs of its inputs, unless they are too many. */
  Optional<Statement.RunOn> carry(Expression call, List<KeyAccess> accesses) {
    if (accesses.size() > MOST_CARRIED_KEYS) {
      return Optional.empty();
    }
    ConsistentCut cut = reader.read(ReadConsistency.LINEARIZABLE, accesses);
    List<Hold> inputs =
        accesses.stream().map(access -> new Hold(cut.ownerOf(access.path()), access)).toList();
    List<ShardWire.Evidence> evidence =
        cut.states().stream()
            .map(
                state ->
                    StepRelayer.evidence(
                        state,
                        List.of(
                            state.proof(
                                Barriers.withKeys(Hold.accessesOf(state.shard(), inputs))))))
            .toList();
    return Optional.of(new Statement.RunOn(call, inputs, evidence))
        .filter(
            run ->
                evidence.stream().mapToLong(ShardWire.Evidence::getSerializedSize).sum()
                    <= MOST_CARRIED_BYTES);
  }

  /**
   * Commits a command across shards. Nothing is locked unless they all answer, as those locks would
   * last until the expiry.
   */
  CompletableFuture<ProvedWrite> commit(
      int coordinator, Command command, List<Hold> holds, Deadline toBegin) {
    return probes
        .probe(
            Stream.concat(Stream.of(coordinator), holds.stream().map(Hold::shard))
                .distinct()
                .toList())
        .thenCompose(
            up ->
                dispatcher.submit(
                    coordinator,
                    toBegin,
                    shard -> {
                      ChainClient chain = shards.get(shard);
                      Envelope envelope =
                          writers.sign(
                              shard,
                              command,
                              holds,
                              Collections.min(
                                  List.of(CROSSING_LIFETIME, chain.settings().lifetime())));
                      return CompletableFuture.completedFuture(
                          relayer.commit(envelope, chain.nodes().newDeadline()));
                    }));
  }

  RequestIdSearch search(String requestId, ChainClient main) {
    return new RequestIdSearch(shards, writers.signer(), requestId, main.backoff(FIRST_PAUSE));
  }
}
