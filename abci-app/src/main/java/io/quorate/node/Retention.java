package io.quorate.node;

import io.quorate.proxy.profile.GenesisFile;
import io.quorate.store.Store;
import io.quorate.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which heights a node may drop. The same mark applies to the engine's blocks and to our
 * versions.
 */
public final class Retention {
  public static final long ALL = Long.MAX_VALUE;

  /** A height stays for this long after it was last read... */
  static final Duration LEASE = Duration.ofSeconds(30);

  /** ...but readers hold pruning back for no longer than this at a time. */
  static final Duration PATIENCE = Duration.ofHours(1);

  /** The engine prunes on the path of consensus. */
  static final int STEP = 1_000;

  private record Moment(long height, Instant time) {}

  private final long keep;
  private final GenesisFile.EvidenceAge evidence;
  private final InstantSource clock;
  private final Deque<Moment> recent = new ArrayDeque<>();
  private final NavigableMap<Long, Instant> leases = new TreeMap<>();
  private long pastEvidence;
  private long disputed = Long.MAX_VALUE;
  private long wanted;
  private long mark;
  private @Nullable Moment heldBack;

  /** Keeps at least so many heights. */
  public Retention(long keep, GenesisFile.EvidenceAge evidence, InstantSource clock) {
    this.keep = keep;
    this.evidence = evidence;
    this.clock = clock;
  }

  /** Moves the mark after a block, and returns it; 0 keeps all. */
  synchronized long after(long height, Instant time, long oldest, long neededFrom) {
    if (keep == ALL) {
      return 0;
    }
    // Inside the evidence's age the engine skips headers, and never comes back for them.
    if (recent.isEmpty() || !time.isBefore(recent.getLast().time().plusSeconds(1))) {
      recent.add(new Moment(height, time));
    }
    while (!recent.isEmpty() && recent.element().time().plus(evidence.time()).isBefore(time)) {
      pastEvidence = recent.remove().height() + 1;
    }
    wanted = Math.min(height - Math.max(keep - 1, evidence.blocks()), pastEvidence);
    mark = Math.max(mark, oldest);
    mark =
        Math.max(
            mark,
            Math.min(mark + STEP, pastReaders(Math.min(wanted, Math.min(disputed, neededFrom)))));
    return mark;
  }

  private long pastReaders(long free) {
    Instant now = clock.instant();
    leases.values().removeIf(now::isAfter);
    long read = leases.isEmpty() ? Long.MAX_VALUE : leases.firstKey();
    if (heldBack != null && mark >= heldBack.height()) {
      heldBack = null;
    }
    if (read < free && heldBack == null) {
      heldBack = new Moment(free, now);
    }
    if (heldBack != null && now.isAfter(heldBack.time().plus(PATIENCE))) {
      leases.headMap(heldBack.height()).clear();
      read = Math.max(read, heldBack.height());
    }
    return Math.min(free, read);
  }

  /**
   * Reads at a height, and keeps that for the reader's next request. Returns nothing if it is
   * pruned, even meanwhile.
   */
  <T> Optional<T> read(Store store, long height, Supplier<Optional<T>> reader) {
    lease(height, LEASE);
    try {
      return reader.get();
    } catch (StoreException e) {
      if (height >= store.oldestHeight().orElse(0)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  synchronized void lease(long height, Duration time) {
    if (keep != ALL && height >= mark) {
      leases.merge(
          height, clock.instant().plus(time), BinaryOperator.maxBy(Comparator.naturalOrder()));
    }
  }

  /** Keeps what it takes to run a disputed block again. */
  synchronized void dispute(OptionalLong block) {
    disputed = block.isPresent() ? block.getAsLong() - 1 : Long.MAX_VALUE;
  }

  synchronized long mark() {
    return mark;
  }

  /** Returns where the mark would be if nothing held it back. */
  synchronized long wanted() {
    return wanted;
  }
}
