package io.quorate.proxy.routing;

import static java.util.Objects.requireNonNull;

import io.quorate.client.RejectedException;
import io.quorate.client.UnreachableException;
import io.quorate.machine.AccessList;
import io.quorate.machine.FunctionFuelEstimator;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.dispatch.Dispatcher;
import io.quorate.proxy.runtime.Backoff;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.shards.ShardMap;
import io.quorate.proxy.shards.StepRelayer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * One command on its way to the shards. It is sent again only after proof that the last try changed
 * nothing.
 */
public final class RoutedCommand {
  private static final long CROSSING_FUEL = 50_000;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(150);

  /** These failures may depend on which shard coordinates, and so on which keys are locked. */
  private static final List<Code> OF_THE_COORDINATOR =
      List.of(
          Code.FORBIDDEN_TO_LOCK,
          Code.FORBIDDEN,
          Code.FORBIDDEN_TO_FUNCTION,
          Code.FORBIDDEN_TO_CODE,
          Code.FORBIDDEN_TO_CALL,
          Code.NO_RIGHTS,
          Code.TOO_MUCH_ACROSS,
          Code.OUT_OF_FUEL,
          Code.UNKNOWN_OPERATION,
          Code.CODE_CHANGED);

  private final CommandRouter router;
  private final ChainClient main;
  private final Command command;
  private final AccessList accesses;
  private final Backoff backoff;
  private final boolean forEveryShard;

  /** Whether it only computes, so that any shard can run it on proofs of its inputs. */
  private boolean portable;

  /** Whether the last try was a commit across shards. */
  private boolean crossed;

  /** Whether this try is for keys on which a lock has been met lately. */
  private boolean contended;

  /** A request id is kept by the shard of the first key, so that must run the command. */
  private boolean mayChangeCoordinator;

  private boolean changedCoordinator;
  private Placement placement;
  private int turnsLost;
  private int unseenLocks;
  private int rerouted;
  private long crossingFuel;

  /** Takes the chain that runs a command which names no key. */
  public RoutedCommand(CommandRouter router, Command command, ChainClient main) {
    this.router = router;
    this.main = main;
    this.command = command;
    this.accesses = new AccessList(command);
    this.backoff = main.backoff(FIRST_PAUSE);
    this.forEveryShard = command.statements().anyMatch(Statement::isForEveryShard);
    if (forEveryShard && !(accesses.all().isEmpty() && accesses.functions().isEmpty())) {
      throw new InputException(
          "Functions and rights go to every shard, so they cannot be changed in one command with"
              + " keys or calls.");
    }
    this.portable =
        command.guards().isEmpty()
            && command.then().size() == 1
            && command.otherwise().isEmpty()
            && !accesses.hasEffects()
            && command.terms().lent().isEmpty()
            && command.requestId().isEmpty()
            && accesses.all().stream().noneMatch(KeyAccess::isEverywhere)
            && Collections.disjoint(router.statefulFunctions, accesses.functions());
    this.mayChangeCoordinator = command.requestId().isEmpty() && !accesses.isJob();
    this.placement = new Placement(main.shard(), List.of());
    this.crossingFuel = command.fuel();
  }

  public CompletableFuture<ProvedWrite> begin() {
    return forEveryShard ? router.toEveryShard(command) : attempt();
  }

  private CompletableFuture<ProvedWrite> attempt() {
    crossed = false;
    changedCoordinator = false;
    contended = turnsLost > 0 || router.turns.isContended(accesses.all());
    // Most commands need no shard's word before they are sent, and so no thread.
    boolean ready =
        command.requestId().isEmpty()
            && !contended
            && (portable ? accesses.all().isEmpty() : router.homes.areKnown(accesses));
    return CompletableFuture.completedFuture(this)
        .thenComposeAsync(RoutedCommand::send, ready ? Runnable::run : router.planners)
        .<Supplier<CompletableFuture<ProvedWrite>>>handle(
            (sent, failure) ->
                () -> failure == null ? review(sent) : review(Futures.cause(failure)))
        .thenCompose(Supplier::get);
  }

  /** Gives nothing if a directory is on its way. */
  private CompletableFuture<Optional<ProvedWrite>> send() {
    return sendAnywhere()
        .or(this::sendToOwners)
        .map(sent -> sent.thenApply(Optional::of))
        .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty()));
  }

  private Optional<CompletableFuture<ProvedWrite>> sendAnywhere() {
    Optional<Statement.RunOn> carried =
        !portable || accesses.all().isEmpty()
            ? Optional.empty()
            : router.carry(command.then().get(0).computation().orElseThrow(), accesses.all());
    portable &= accesses.all().isEmpty() || carried.isPresent();
    return !portable
        ? Optional.empty()
        : Optional.of(
            dispatch(
                Dispatcher.ANY,
                shard ->
                    carried
                        .filter(
                            run -> run.inputs().stream().anyMatch(input -> input.shard() != shard))
                        .map(
                            run ->
                                Command.of(run).withFuel(command.fuel()).withTerms(command.terms()))
                        .orElse(command)));
  }

  private Optional<CompletableFuture<ProvedWrite>> sendToOwners() {
    if (!command.requestId().isEmpty()) {
      router.map.forget(
          ShardMap.directories(accesses.all()).stream()
              .limit(DirectoryHomes.MOST_AT_ONCE)
              .toList());
    }
    return router.homes.locate(accesses, backoff.deadline()).map(this::sendTo);
  }

  private CompletableFuture<ProvedWrite> sendTo(Map<KeyPath, ShardMap.Found> locations) {
    placement = Placement.of(accesses.all(), locations, router.shards.numbers(), main.shard());
    boolean takesTurns = contended && (turnsLost > 0 || placement.parts().size() > 1);
    if (takesTurns) {
      // Time must be left to send it.
      router.turns.awaitTurn(
          placement.parts().keySet(),
          turnsLost,
          backoff.deadline().orSooner(backoff.deadline().remaining().dividedBy(2)));
    }
    // Two commands that lock each other's coordinator both fail, so rivals agree on the lowest.
    int coordinator = takesTurns && mayChangeCoordinator ? placement.lowest() : placement.first();
    changedCoordinator = coordinator != placement.first();
    OptionalInt earlier = command.requestId().isEmpty() ? OptionalInt.empty() : ranAt(locations);
    List<Hold> holds = placement.holdsBeside(coordinator);
    if (holds.isEmpty() || earlier.isPresent()) {
      return dispatch(earlier.orElse(coordinator), shard -> command);
    }
    if (accesses.isJob()) {
      throw new InputException(
          "A job reads and writes one shard, but %s is on shard %d and %s on shard %d. Nothing was"
              + " sent. An admin can bring them together with 'quorate shards move'.",
          accesses.all().get(0).path().word(),
          coordinator,
          holds.get(0).access().path().word(),
          holds.get(0).shard());
    }
    crossed = true;
    if (crossingFuel == Command.AUTOMATIC) {
      crossingFuel =
          2 * Fuel.estimate(command) + new FunctionFuelEstimator().of(command) + CROSSING_FUEL;
    }
    return router.commit(
        coordinator,
        command.withFuel(Math.min(crossingFuel, StepRelayer.MOST_WORK)),
        holds,
        backoff.deadline());
  }

  private CompletableFuture<ProvedWrite> dispatch(int shard, IntFunction<Command> forShard) {
    return router.dispatcher.submit(
        shard,
        backoff.deadline(),
        chosen -> router.writers.on(chosen).submit(forShard.apply(chosen)));
  }

  /** If the text names no key, a function may have led it to any shard. */
  private OptionalInt ranAt(Map<KeyPath, ShardMap.Found> locations) {
    RequestIdSearch search = router.search(command.requestId(), main);
    boolean alone =
        locations.size() == 1
            && accesses.functions().isEmpty()
            && accesses.all().stream().noneMatch(KeyAccess::isEverywhere);
    try {
      return ShardMap.directories(new AccessList(command).all()).stream()
          .findFirst()
          .map(
              directory ->
                  search.behind(
                      directory, requireNonNull(locations.get(directory)).location(), alone))
          .orElseGet(
              () -> accesses.functions().isEmpty() ? OptionalInt.empty() : search.everywhere());
    } catch (UnreachableException e) {
      throw new UnreachableException(
          "The request id may have run on another shard, as before a move, and that must be asked"
              + " first. "
              + e.getMessage());
    }
  }

  private CompletableFuture<ProvedWrite> review(Optional<ProvedWrite> sent) {
    if (sent.isEmpty()) {
      return retry(backoff.next()).orElseThrow(ShardMap::notArrived);
    }
    Outcome outcome = sent.get().outcome();
    Optional<Failure> failure =
        Optional.ofNullable(outcome.failure()).filter(any -> outcome.firstHeight() == 0);
    CompletableFuture<ProvedWrite> last = CompletableFuture.completedFuture(sent.get());
    return failure.filter(met -> met.is(Code.LOCKED)).isPresent()
        ? last.thenComposeAsync(lost -> retry(awaitRelease()).orElse(last), router.planners)
        : failure.flatMap(this::adapt).flatMap(this::retry).orElse(last);
  }

  /** Returns how much longer to wait after that. */
  private Duration awaitRelease() {
    turnsLost++;
    router.turns.lost(accesses.all());
    unseenLocks =
        router.turns.awaitRelease(placement.parts(), backoff.deadline()) ? 0 : unseenLocks + 1;
    // Only chance is left if the locks cannot be watched, or if rivals have no common coordinator.
    boolean takesChances =
        unseenLocks > 1 || (placement.parts().size() > 1 && !mayChangeCoordinator);
    return takesChances ? backoff.next() : Duration.ZERO;
  }

  /** A shard that never saw the command, or a proof that it expired, leaves it free to go again. */
  private CompletableFuture<ProvedWrite> review(RuntimeException failure) {
    boolean expired =
        failure instanceof RejectedException never && never.failure().is(Code.EXPIRED);
    boolean another =
        portable
            && failure instanceof UnreachableException
            && rerouted++ < router.shards.numbers().size();
    return Optional.of(Duration.ZERO)
        .filter(pause -> expired || another)
        .flatMap(this::retry)
        .orElseThrow(() -> failure);
  }

  /**
   * Changes the plan after a proved failure, and returns how long to wait before the next try; or
   * nothing if none can help.
   */
  private Optional<Duration> adapt(Failure failure) {
    if (portable
        && (failure.is(Code.HAS_EFFECTS)
            || failure.is(Code.ELSEWHERE)
            || failure.is(Code.BAD_EVIDENCE))) {
      portable = false;
      if (!failure.is(Code.BAD_EVIDENCE)) {
        router.statefulFunctions.addAll(accesses.functions());
      }
    } else if (crossed
        && failure.is(Code.OUT_OF_FUEL)
        && command.fuel() == Command.AUTOMATIC
        && crossingFuel < StepRelayer.MOST_WORK) {
      crossingFuel *= ChainWriter.FUEL_GROWTH;
    } else if (!failure.is(Code.ELSEWHERE)) {
      mayChangeCoordinator = false;
      return Optional.of(Duration.ZERO)
          .filter(pause -> changedCoordinator && OF_THE_COORDINATOR.stream().anyMatch(failure::is));
    }
    if (failure.is(Code.ELSEWHERE)) {
      // Either the map is old, or a function has reached for a key that the text does not name.
      List<KeyAccess> before = accesses.all();
      accesses.add(
          new KeyAccess(KeyPath.parse(failure.subject()), KeyAccess.Reach.of(failure.number())));
      if (accesses.all().equals(before)) {
        router.map.forget(ShardMap.directories(before));
        return Optional.of(backoff.next());
      }
    }
    return Optional.of(Duration.ZERO);
  }

  /** Gives nothing if the timeout would pass first. */
  private Optional<CompletableFuture<ProvedWrite>> retry(Duration pause) {
    Executor later = task -> main.scheduler().schedule(pause, () -> router.planners.execute(task));
    return backoff.deadline().remaining().compareTo(pause) <= 0
        ? Optional.empty()
        : Optional.of(
            CompletableFuture.completedFuture(this)
                .thenComposeAsync(RoutedCommand::attempt, later));
  }
}
