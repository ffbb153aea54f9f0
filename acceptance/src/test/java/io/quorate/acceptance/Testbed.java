package io.quorate.acceptance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.LocalHost;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.Variables;
import io.quorate.simulation.world.World;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What the stories run on: this machine with the real engine, or a simulated world. A class named
 * {@code *Stories} runs on both, {@code *Test} on the simulator alone, and {@code *IT} on the real
 * engine alone. The tags {@code real} and {@code simulated} keep one story to one of them.
 */
final class Testbed {
  /** One world serves all the stories of a JVM, and time passes in it while their thread waits. */
  static final Optional<World> WORLD =
      Optional.of("quorate.simulated").filter(Boolean::getBoolean).map(unused -> newWorld());

  static final Host HOST =
      WORLD
          .map(world -> world.host(world.driver(), System.out::println))
          .orElseGet(() -> new LocalHost(new Variables(System.getenv()), System.out::println));
  static final Environment ENVIRONMENT = HOST.environment();
  static final ClientSettings SETTINGS = ClientSettings.DEFAULT.withEnvironment(ENVIRONMENT);

  private Testbed() {}

  static Instant now() {
    return ENVIRONMENT.now();
  }

  static <T> CompletableFuture<T> async(Supplier<T> task) {
    return ENVIRONMENT.scheduler().async(task);
  }

  @CanIgnoreReturnValue
  static <T> T join(CompletableFuture<T> result) {
    return ENVIRONMENT.scheduler().join(result);
  }

  static void sleep(Duration span) {
    ENVIRONMENT.deadline(span).pause(span);
  }

  /** As kill -9. */
  static void kill(Daemon daemon) {
    WORLD.ifPresentOrElse(
        world -> world.daemons().kill(daemon),
        () ->
            HOST.processOf(daemon)
                .flatMap(ProcessHandle::of)
                .ifPresent(ProcessHandle::destroyForcibly));
  }

  private static World newWorld() {
    Path scratch =
        User.CHECKOUT.resolve("acceptance/target/homes/dockets-" + ProcessHandle.current().pid());
    Disk.delete(scratch);
    return new World(1, FileSystems.getDefault(), scratch, Duration.ofMillis(2));
  }
}
