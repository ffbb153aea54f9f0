package io.quorate.proxy.shards;

import static java.util.Objects.requireNonNull;

import io.quorate.client.RejectedException;
import io.quorate.client.UnreachableException;
import io.quorate.machine.Forecast;
import io.quorate.machine.Wants;
import io.quorate.protocol.InputException;
import io.quorate.protocol.shard.Hold;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Threads;
import io.quorate.proxy.Writer;
import io.quorate.proxy.Written;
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
final class Journey {
  private static final long CROSSING_FUEL = 50_000;
  private static final long FIRST_PAUSE_MILLIS = 150;

  private final TreeWriter writer;
  private final Router router;
  private final Tree tree;
  private final Command command;
  private final Wants wants;
  private final Backoff backoff;
  private final boolean forAll;
  private boolean portable;
  private boolean crossed;
  private int rerouted;
  private long fuel;

  Journey(TreeWriter writer, Command command) {
    this.writer = writer;
    this.router = writer.router;
    this.tree = writer.tree;
    this.command = command;
    this.wants = new Wants(command);
    this.backoff = new Backoff(tree.main().nodes().newDeadline(), FIRST_PAUSE_MILLIS);
    this.forAll =
        Stream.concat(command.then().stream(), command.otherwise().stream())
            .anyMatch(Router::isForAll);
    if (forAll && !(wants.all().isEmpty() && wants.functions().isEmpty())) {
      throw new InputException(
          "Functions and rights go to every shard, so they cannot be changed in one command with"
              + " keys or calls.");
    }
    this.portable =
        command.guards().isEmpty()
            && command.then().size() == 1
            && command.otherwise().isEmpty()
            && !wants.hasEffects()
            && command.requestId().isEmpty()
            && wants.all().stream().noneMatch(Want::isEverywhere)
            && Collections.disjoint(router.rooted, wants.functions());
    this.fuel = command.fuel();
  }

  CompletableFuture<Written> begin() {
    return forAll ? router.everywhere(command) : attempt();
  }

  private CompletableFuture<Written> attempt() {
    crossed = false;
    // Most commands need no shard's word before they are sent, and so no thread.
    boolean ready =
        command.requestId().isEmpty()
            && (portable
                ? wants.all().isEmpty()
                : tree.atlas
                    .recall(Atlas.directories(wants.all()))
                    .filter(places -> Router.homeless(wants, places).isEmpty())
                    .isPresent());
    CompletableFuture<Optional<Written>> sent =
        CompletableFuture.completedFuture(this)
            .thenComposeAsync(journey -> send(), ready ? Runnable::run : router.planners);
    return sent.handle((written, failure) -> Optional.ofNullable(failure))
        .thenCompose(
            failure ->
                failure.isEmpty() ? review(sent.join()) : review(Threads.cause(failure.get())));
  }

  private CompletableFuture<Optional<Written>> send() {
    if (portable) {
      Optional<Statement.RunOn> carried =
          wants.all().isEmpty()
              ? Optional.empty()
              : router.carry(((Statement.Run) command.then().get(0)).expression(), wants.all());
      portable = wants.all().isEmpty() || carried.isPresent();
      if (portable) {
        return dispatch(
            Tree.ANY,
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
      tree.atlas.forget(Atlas.directories(wants.all()).stream().limit(Router.MOST_HOMES).toList());
    }
    return router
        .locate(wants, backoff.deadline)
        .map(this::send)
        .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty()));
  }

  /** The shard of the first key that it names runs it. */
  private CompletableFuture<Optional<Written>> send(Map<KeyPath, Atlas.Found> places) {
    ToIntFunction<Want> owner = want -> requireNonNull(places.get(want.path().directory())).shard();
    Optional<Want> first = wants.all().stream().filter(want -> !want.isEverywhere()).findFirst();
    int coordinator =
        first
            .map(owner::applyAsInt)
            .orElse(wants.all().isEmpty() ? tree.main().shard() : Shard.FIRST);
    OptionalInt earlier = command.requestId().isEmpty() ? OptionalInt.empty() : ranAt(places);
    List<Hold> holds =
        wants.all().stream()
            .flatMap(
                want ->
                    (want.isEverywhere() ? tree.shards.numbers() : List.of(owner.applyAsInt(want)))
                        .stream()
                            .filter(shard -> shard != coordinator)
                            .map(shard -> new Hold(shard, want)))
            .toList();
    if (holds.isEmpty() || earlier.isPresent()) {
      return dispatch(earlier.orElse(coordinator), shard -> writer.on(shard).submit(command));
    }
    crossed = true;
    fuel =
        fuel != Command.AUTOMATIC
            ? fuel
            : Math.min(
                2 * Fuel.estimate(command) + new Forecast().of(command) + CROSSING_FUEL,
                Courier.MOST_WORK);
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
                                command.withFuel(Math.min(fuel, Courier.MOST_WORK)),
                                holds))));
  }

  private CompletableFuture<Optional<Written>> dispatch(
      int shard, IntFunction<CompletableFuture<Written>> work) {
    return writer.dispatcher.submit(shard, backoff.deadline, work).thenApply(Optional::of);
  }

  /** If the text names no key, a function may have led it to any shard. */
  private OptionalInt ranAt(Map<KeyPath, Atlas.Found> places) {
    try {
      return Atlas.directories(new Wants(command).all()).stream()
          .findFirst()
          .map(
              directory ->
                  router.ranAt(
                      command.requestId(),
                      directory,
                      requireNonNull(places.get(directory)).place(),
                      places.size() == 1
                          && wants.functions().isEmpty()
                          && wants.all().stream().noneMatch(Want::isEverywhere)))
          .orElseGet(
              () ->
                  wants.functions().isEmpty()
                      ? OptionalInt.empty()
                      : router.ranAt(command.requestId()));
    } catch (UnreachableException e) {
      throw new UnreachableException(
          "The request id may have run on another shard, as before a move, and that must be asked"
              + " first. "
              + e.getMessage());
    }
  }

  private CompletableFuture<Written> review(Optional<Written> sent) {
    if (sent.isEmpty()) {
      return later().orElseThrow(Router::moving);
    }
    Failure failure = sent.get().outcome().failure();
    return (failure == null || sent.get().outcome().firstHeight() > 0
            ? Optional.<CompletableFuture<Written>>empty()
            : mend(failure))
        .orElseGet(() -> CompletableFuture.completedFuture(sent.get()));
  }

  /** A shard that never saw the command, or a proof that it expired, leaves it free to go again. */
  private CompletableFuture<Written> review(RuntimeException failure) {
    boolean expired =
        failure instanceof RejectedException never && never.failure().is(Code.EXPIRED);
    boolean another =
        portable
            && failure instanceof UnreachableException
            && rerouted++ < tree.shards.numbers().size();
    return (expired || another ? now() : Optional.<CompletableFuture<Written>>empty())
        .orElseThrow(() -> failure);
  }

  private Optional<CompletableFuture<Written>> mend(Failure failure) {
    if (portable
        && (failure.is(Code.HAS_EFFECTS)
            || failure.is(Code.ELSEWHERE)
            || failure.is(Code.BAD_EVIDENCE))) {
      portable = false;
      if (!failure.is(Code.BAD_EVIDENCE)) {
        router.rooted.addAll(wants.functions());
      }
    } else if (crossed
        && failure.is(Code.OUT_OF_FUEL)
        && command.fuel() == Command.AUTOMATIC
        && fuel < Courier.MOST_WORK) {
      fuel = Math.min(fuel * Writer.FUEL_GROWTH, Courier.MOST_WORK);
    } else if (!failure.is(Code.ELSEWHERE)) {
      return failure.is(Code.LOCKED) ? later() : Optional.empty();
    }
    if (failure.is(Code.ELSEWHERE)) {
      // Either the map is old, or a function has reached for a key that the text does not name.
      List<Want> before = wants.all();
      wants.add(new Want(KeyPath.parse(failure.subject()), Want.Reach.of(failure.number())));
      if (wants.all().equals(before)) {
        tree.atlas.forget(Atlas.directories(before));
        return later();
      }
    }
    return now();
  }

  private Optional<CompletableFuture<Written>> now() {
    return after(Duration.ZERO);
  }

  private Optional<CompletableFuture<Written>> later() {
    return after(backoff.next());
  }

  private Optional<CompletableFuture<Written>> after(Duration pause) {
    return backoff.deadline.remaining().compareTo(pause) <= 0
        ? Optional.empty()
        : Optional.of(
            CompletableFuture.completedFuture(this)
                .thenComposeAsync(
                    Journey::attempt,
                    CompletableFuture.delayedExecutor(
                        pause.toNanos(), TimeUnit.NANOSECONDS, router.planners)));
  }
}
