package io.quorate.discovery;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.discovery.Announcement;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The cards of one group's nodes. */
final class AnnouncementStore {
  /** How far a node's clock may be from the aggregator's. */
  static final Duration DRIFT = Duration.ofSeconds(60);

  private record Held(Announcement announcement, Instant until) {}

  private final Supplier<Instant> clock;

  // A card stays after its time, so that it cannot be sent again.
  private final Map<PublicKey, Held> announcements = new ConcurrentHashMap<>();

  AnnouncementStore(Supplier<Instant> clock) {
    this.clock = clock;
  }

  /** Cards are public, so only one that is new is put to the last check. */
  synchronized void take(Announcement announcement, Runnable check) {
    Held held = announcements.get(announcement.node());
    if (Duration.between(announcement.issued(), clock.get()).abs().compareTo(DRIFT) > 0) {
      throw new InputException(
          "The card is dated %s, which is over %d s from this aggregator's clock.",
          announcement.issued(), DRIFT.toSeconds());
    } else if (held != null && !announcement.issued().isAfter(held.announcement().issued())) {
      throw new InputException("The card is no newer than the node's last.");
    }
    check.run();
    announcements.put(
        announcement.node(), new Held(announcement, clock.get().plus(announcement.valid())));
  }

  void keepOnly(Collection<PublicKey> listed) {
    announcements.keySet().retainAll(Set.copyOf(listed));
  }

  Stream<Announcement> live() {
    return announcements.values().stream()
        .filter(held -> held.until().isAfter(clock.get()))
        .map(Held::announcement);
  }

  /** Returns how many nodes there are for each topic. */
  Map<String, Long> counts() {
    return live()
        .flatMap(announcement -> announcement.topics().stream())
        .collect(groupingBy(topic -> topic, counting()));
  }
}
