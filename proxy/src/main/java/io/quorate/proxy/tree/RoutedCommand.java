package io.quorate.proxy.tree;

import static java.util.Objects.requireNonNull;

import io.quorate.client.RejectedException;
import io.quorate.client.UnreachableException;
import io.quorate.machine.AccessList;
import io.quorate.machine.FunctionFuelEstimator;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Hold;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.runtime.Backoff;
import io.quorate.proxy.runtime.Threads;
import io.quorate.proxy.shards.ShardMap;
import io.quorate.proxy.shards.StepRelayer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * One command's way through the shards. It is sent again only after proof that the last try changed
 * nothing.
 */
public final class RoutedCommand {
  private static final long CROSSING_FUEL = 50_000;
  private static final long FIRST_PAUSE_MILLIS = 150;

  private final TreeWriter writer;
  private final CommandRouter router;
  private final TreeClient tree;
  private final Command command;
  private final AccessList accesses;
  private final Backoff backoff;
  private final boolean forAll;
  private boolean portable;
  private boolean crossed;
  private int rerouted;
  private long fuel;

  public RoutedCommand(TreeWriter writer, Command command) {
    this.writer = writer;
    this.router = writer.router;
    this.tree = writer.tree;
    this.command = command;
    this.accesses = new AccessList(command);
    this.backoff = new Backoff(tree.main().nodes().newDeadline(), FIRST_PAUSE_MILLIS);
    this.forAll = command.statements().anyMatch(Statement::isForEveryShard);
    if (forAll && !(accesses.all().isEmpty() && accesses.functions().isEmpty())) {
      throw new InputException(
          "Functions and rights go to every shard, so they cannot be changed in one command with"
              + " keys or calls.");
    }
    this.portable =
        command.guards().isEmpty()
            && command.then().size() == 1
            && command.otherwise().isEmpty()
            && !accesses.hasEffects()
            && command.requestId().isEmpty()
            && accesses.all().stream().noneMatch(KeyAccess::isEverywhere)
            && Collections.disjoint(router.rooted, accesses.functions());
    this.fuel = command.fuel();
  }

  public CompletableFuture<ProvedWrite> begin() {
    return forAll ? router.everywhere(command) : attempt();
  }

  private CompletableFuture<ProvedWrite> attempt() {
    crossed = false;
    // Most commands need no shard's word before they are sent, and so no thread.
    boolean ready =
        command.requestId().isEmpty()
            && (portable
                ? accesses.all().isEmpty()
                : tree.shardMap
                    .recall(ShardMap.directories(accesses.all()))
                    .filter(locations -> CommandRouter.homeless(accesses, locations).isEmpty())
                    .isPresent());
    CompletableFuture<Optional<ProvedWrite>> sent =
        CompletableFuture.completedFuture(this)
            .thenComposeAsync(routed -> send(), ready ? Runnable::run : router.planners);
    return sent.handle((written, failure) -> Optional.ofNullable(failure))
        .thenCompose(
            failure ->
                failure.isEmpty() ? review(sent.join()) : review(Threads.cause(failure.get())));
  }

  private CompletableFuture<Optional<ProvedWrite>> send() {
    if (portable) {
      Optional<Statement.RunOn> carried =
          accesses.all().isEmpty()
              ? Optional.empty()
              : router.carry(((Statement.Run) command.then().get(0)).expression(), accesses.all());
      portable = accesses.all().isEmpty() || carried.isPresent();
      if (portable) {
        return dispatch(
            TreeClient.ANY,
            shard ->
                writer
                    .on(shard)
                    .submit(
                        carried
                            .filter(
                                run ->
                                    run.inputs().stream().anyMatch(input -> input.shard() != shard))
                            .map(run -> Command.of(run).withFuel(command.fuel()))
                            .orElse(command)));
      }
    }
    if (!command.requestId().isEmpty()) {
      tree.shardMap.forget(
          ShardMap.directories(accesses.all()).stream().limit(CommandRouter.MOST_HOMES).toList());
    }
    return router
        .locate(accesses, backoff.deadline)
        .map(this::send)
        .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty()));
  }

  /** The shard of the first key that it names runs it. */
  private CompletableFuture<Optional<ProvedWrite>> send(Map<KeyPath, ShardMap.Found> locations) {
    ToIntFunction<KeyAccess> owner =
        access -> requireNonNull(locations.get(access.path().directory())).shard();
    Optional<KeyAccess> first =
        accesses.all().stream().filter(access -> !access.isEverywhere()).findFirst();
    int coordinator =
        first
            .map(owner::applyAsInt)
            .orElse(accesses.all().isEmpty() ? tree.main().shard() : Shard.FIRST);
    OptionalInt earlier = command.requestId().isEmpty() ? OptionalInt.empty() : ranAt(locations);
    List<Hold> holds =
        accesses.all().stream()
            .flatMap(
                access ->
                    (access.isEverywhere()
                            ? tree.shards.numbers()
                            : List.of(owner.applyAsInt(access)))
                        .stream()
                            .filter(shard -> shard != coordinator)
                            .map(shard -> new Hold(shard, access)))
            .toList();
    if (holds.isEmpty() || earlier.isPresent()) {
      return dispatch(earlier.orElse(coordinator), shard -> writer.on(shard).submit(command));
    }
    crossed = true;
    fuel =
        fuel != Command.AUTOMATIC
            ? fuel
            : Math.min(
                2 * Fuel.estimate(command)
                    + new FunctionFuelEstimator().of(command)
                    + CROSSING_FUEL,
                StepRelayer.MOST_WORK);
    // Nothing is locked unless all the shards answer, as those locks would last until the expiry.
    return router
        .probe(
            Stream.concat(Stream.of(coordinator), holds.stream().map(Hold::shard))
                .distinct()
                .toList())
        .thenCompose(
            up ->
                dispatch(
                    coordinator,
                    shard ->
                        CompletableFuture.completedFuture(
                            router.commit(
                                shard,
                                command.withFuel(Math.min(fuel, StepRelayer.MOST_WORK)),
                                holds))));
  }

  private CompletableFuture<Optional<ProvedWrite>> dispatch(
      int shard, IntFunction<CompletableFuture<ProvedWrite>> work) {
    return writer.dispatcher.submit(shard, backoff.deadline, work).thenApply(Optional::of);
  }

  /** If the text names no key, a function may have led it to any shard. */
  private OptionalInt ranAt(Map<KeyPath, ShardMap.Found> locations) {
    try {
      return ShardMap.directories(new AccessList(command).all()).stream()
          .findFirst()
          .map(
              directory ->
                  router.ranAt(
                      command.requestId(),
                      directory,
                      requireNonNull(locations.get(directory)).location(),
                      locations.size() == 1
                          && accesses.functions().isEmpty()
                          && accesses.all().stream().noneMatch(KeyAccess::isEverywhere)))
          .orElseGet(
              () ->
                  accesses.functions().isEmpty()
                      ? OptionalInt.empty()
                      : router.ranAt(command.requestId()));
    } catch (UnreachableException e) {
      throw new UnreachableException(
          "The request id may have run on another shard, as before a move, and that must be asked"
              + " first. "
              + e.getMessage());
    }
  }

  private CompletableFuture<ProvedWrite> review(Optional<ProvedWrite> sent) {
    if (sent.isEmpty()) {
      return later().orElseThrow(CommandRouter::moving);
    }
    Failure failure = sent.get().outcome().failure();
    return (failure == null || sent.get().outcome().firstHeight() > 0
            ? Optional.<CompletableFuture<ProvedWrite>>empty()
            : mend(failure))
        .orElseGet(() -> CompletableFuture.completedFuture(sent.get()));
  }

  /** A shard that never saw the command, or a proof that it expired, leaves it free to go again. */
  private CompletableFuture<ProvedWrite> review(RuntimeException failure) {
    boolean expired =
        failure instanceof RejectedException never && never.failure().is(Code.EXPIRED);
    boolean another =
        portable
            && failure instanceof UnreachableException
            && rerouted++ < tree.shards.numbers().size();
    return (expired || another ? now() : Optional.<CompletableFuture<ProvedWrite>>empty())
        .orElseThrow(() -> failure);
  }

  private Optional<CompletableFuture<ProvedWrite>> mend(Failure failure) {
    if (portable
        && (failure.is(Code.HAS_EFFECTS)
            || failure.is(Code.ELSEWHERE)
            || failure.is(Code.BAD_EVIDENCE))) {
      portable = false;
      if (!failure.is(Code.BAD_EVIDENCE)) {
        router.rooted.addAll(accesses.functions());
      }
    } else if (crossed
        && failure.is(Code.OUT_OF_FUEL)
        && command.fuel() == Command.AUTOMATIC
        && fuel < StepRelayer.MOST_WORK) {
      fuel = Math.min(fuel * ChainWriter.FUEL_GROWTH, StepRelayer.MOST_WORK);
    } else if (!failure.is(Code.ELSEWHERE)) {
      return failure.is(Code.LOCKED) ? later() : Optional.empty();
    }
    if (failure.is(Code.ELSEWHERE)) {
      // Either the map is old, or a function has reached for a key that the text does not name.
      List<KeyAccess> before = accesses.all();
      accesses.add(
          new KeyAccess(KeyPath.parse(failure.subject()), KeyAccess.Reach.of(failure.number())));
      if (accesses.all().equals(before)) {
        tree.shardMap.forget(ShardMap.directories(before));
        return later();
      }
    }
    return now();
  }

  private Optional<CompletableFuture<ProvedWrite>> now() {
    return after(Duration.ZERO);
  }

  private Optional<CompletableFuture<ProvedWrite>> later() {
    return after(backoff.next());
  }

  private Optional<CompletableFuture<ProvedWrite>> after(Duration pause) {
    return backoff.deadline.remaining().compareTo(pause) <= 0
        ? Optional.empty()
        : Optional.of(
            CompletableFuture.completedFuture(this)
                .thenComposeAsync(
                    RoutedCommand::attempt,
                    CompletableFuture.delayedExecutor(
                        pause.toNanos(), TimeUnit.NANOSECONDS, router.planners)));
  }
}
