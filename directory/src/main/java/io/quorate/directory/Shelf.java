package io.quorate.directory;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.directory.Card;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The cards of one group's nodes. */
final class Shelf {
  /** How far a node's clock may be from the aggregator's. */
  static final Duration DRIFT = Duration.ofSeconds(60);

  private record Held(Card card, Instant until) {}

  private final Supplier<Instant> clock;

  // A card stays after its time, so that it cannot be sent again.
  private final Map<PublicKey, Held> cards = new ConcurrentHashMap<>();

  Shelf(Supplier<Instant> clock) {
    this.clock = clock;
  }

  /** Cards are public, so only one that is new is put to the last check. */
  synchronized void take(Card card, Runnable check) {
    Held held = cards.get(card.node());
    if (Duration.between(card.issued(), clock.get()).abs().compareTo(DRIFT) > 0) {
      throw new InputException(
          "The card is dated %s, which is over %d s from this aggregator's clock.",
          card.issued(), DRIFT.toSeconds());
    } else if (held != null && !card.issued().isAfter(held.card().issued())) {
      throw new InputException("The card is no newer than the node's last.");
    }
    check.run();
    cards.put(card.node(), new Held(card, clock.get().plus(card.valid())));
  }

  void keepOnly(Collection<PublicKey> listed) {
    cards.keySet().retainAll(Set.copyOf(listed));
  }

  Stream<Card> live() {
    return cards.values().stream()
        .filter(held -> held.until().isAfter(clock.get()))
        .map(Held::card);
  }

  /** Returns how many nodes there are for each topic. */
  Map<String, Long> counts() {
    return live()
        .flatMap(card -> card.topics().stream())
        .collect(groupingBy(topic -> topic, counting()));
  }
}
