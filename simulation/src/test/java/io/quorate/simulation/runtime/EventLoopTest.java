package io.quorate.simulation.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.proxy.runtime.Permits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EventLoopTest {
  @AutoClose private final EventLoop loop = new EventLoop(new SplittableRandom(1));
  private final SimulatedProcess driver = process("driver");
  private final List<String> happened = new ArrayList<>();

  @Test
  void tasksWakeInTheOrderOfVirtualTime() {
    Stream.of(3, 1, 2)
        .forEach(
            days ->
                driver.execute(
                    () -> {
                      driver.sleep(Duration.ofDays(days));
                      happened.add(days + " at " + Duration.ofNanos(loop.now()).toDays());
                    }));
    driver.sleep(Duration.ofDays(4));
    assertThat(happened).containsExactly("1 at 1", "2 at 2", "3 at 3");
  }

  @Test
  void aKilledProcessUnwindsAndStartsNothingMore() {
    SimulatedProcess doomed = process("doomed");
    doomed.schedule(Duration.ofSeconds(2), () -> happened.add("started late"));
    doomed.execute(
        () -> {
          try {
            doomed.sleep(Duration.ofSeconds(2));
            happened.add("woke");
          } finally {
            happened.add("unwound");
          }
        });
    driver.sleep(Duration.ofSeconds(1));
    doomed.kill();
    driver.sleep(Duration.ofSeconds(5));
    assertThat(happened).containsExactly("unwound");
  }

  @Test
  void aTasksFailureReachesTheDriver() {
    driver.execute(
        () -> {
          throw new IllegalStateException("broken");
        });
    assertThatThrownBy(() -> driver.sleep(Duration.ofDays(1)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("broken");
  }

  @Test
  void aDeadlockIsAFailureAndNoHang() {
    assertThatThrownBy(() -> driver.join(new CompletableFuture<>()))
        .hasMessageContaining("nothing will ever happen");
  }

  @Test
  void permitsGoToThoseWhoHaveWaitedLongest() {
    Permits permits = new Permits(driver, 2);
    permits.acquire(2);
    for (int count : List.of(2, 1)) {
      driver.execute(
          () -> {
            permits.acquire(count);
            happened.add("got " + count);
          });
      driver.sleep(Duration.ofSeconds(1));
    }
    permits.release(1);
    driver.sleep(Duration.ofSeconds(1));
    assertThat(happened).isEmpty();
    permits.release(1);
    driver.sleep(Duration.ofSeconds(1));
    assertThat(happened).containsExactly("got 2");
  }

  private SimulatedProcess process(String name) {
    return new SimulatedProcess(loop, new Computer(name), name, text -> {});
  }
}
