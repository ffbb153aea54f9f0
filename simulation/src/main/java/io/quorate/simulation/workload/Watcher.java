package io.quorate.simulation.workload;

import io.quorate.client.Change;
import io.quorate.client.NotKeptException;
import io.quorate.client.Quorate;
import io.quorate.client.Watch;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One client's watch of a counter, which must show each count once and in order. */
final class Watcher {
  private final Quorate quorate;
  private final Register register;
  private final Map<Integer, Long> lastByShard = new HashMap<>();
  private @Nullable Watch watch;
  private boolean busy;

  Watcher(Quorate quorate, Register register) {
    this.quorate = quorate;
    this.register = register;
  }

  /** Takes the changes that have come since the last call. */
  void catchUp() {
    if (busy) {
      return;
    }
    busy = true;
    try {
      Watch open = watch == null ? quorate.watch(register.counter()) : watch;
      watch = open;
      Stream.generate(() -> open.poll(Duration.ZERO))
          .takeWhile(Optional::isPresent)
          .flatMap(Optional::stream)
          .forEach(this::check);
    } catch (NotKeptException pruned) {
      watch = null;
      lastByShard.clear();
    } finally {
      busy = false;
    }
  }

  /** A shard shows only the counts from while it had the counter. */
  private void check(Change change) {
    long count = Ledger.number(change.value());
    Long last = lastByShard.put(change.shard(), count);
    Violation.unless(
        last == null || (change.shard() == 0 ? count == last + 1 : count > last),
        "Watches: %s went from %s to %d.",
        change.key(),
        last,
        count);
    register.observe(count, 0);
  }
}
