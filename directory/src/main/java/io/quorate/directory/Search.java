package io.quorate.directory;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.quorate.proxy.directory.Card;
import io.quorate.proxy.directory.Ending;
import io.quorate.proxy.directory.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A query's stay at one super-peer. It goes depth first, to the best neighbour that it has not been
 * to, and returns when none is left.
 */
record Search(
    String group, Shelf shelf, RoutingIndex index, Collection<String> neighbours, Random random) {
  /**
   * What a query carries with it.
   *
   * @param missed the groups that did not answer, and are not waited for again
   * @param wanted how many more results it may find
   */
  record Trail(Set<String> visited, Set<String> missed, int wanted, boolean expired) {
    static Trail wanting(int limit) {
      return new Trail(Set.of(), Set.of(), limit, false);
    }

    Ending ending() {
      return wanted <= 0
          ? Ending.LIMIT
          : expired ? Ending.EXPIRED : missed.isEmpty() ? Ending.COMPLETE : Ending.PARTIAL;
    }
  }

  /** The way to other super-peers, for one query. */
  interface Links {
    /** Returns the trail as it came back, or nothing if the neighbour did not answer. */
    Optional<Trail> forward(String neighbour, Trail trail);

    /** Begins to send results to where the query began. */
    CompletableFuture<?> deliver(List<Card> cards);

    boolean hasExpired();
  }

  Trail run(List<Term> terms, Trail given, Links links) {
    List<Card> matches =
        shelf
            .live()
            .filter(card -> Term.allHold(terms, card))
            .collect(toCollection(ArrayList::new));
    Collections.shuffle(matches, random);
    List<Card> results = matches.subList(0, Math.min(matches.size(), given.wanted()));
    CompletableFuture<?> delivered =
        results.isEmpty() ? CompletableFuture.completedFuture(true) : links.deliver(results);
    Trail trail =
        new Trail(
            with(given.visited(), group), given.missed(), given.wanted() - results.size(), false);
    for (String neighbour : ranked(terms)) {
      if (trail.wanted() > 0
          && !trail.expired()
          && !trail.visited().contains(neighbour)
          && !trail.missed().contains(neighbour)) {
        Trail sent = trail;
        trail =
            (links.hasExpired() ? Optional.<Trail>empty() : links.forward(neighbour, sent))
                .orElseGet(
                    () ->
                        new Trail(
                            sent.visited(),
                            with(sent.missed(), neighbour),
                            sent.wanted(),
                            links.hasExpired()));
      }
    }
    delivered.join();
    return trail;
  }

  private List<String> ranked(List<Term> terms) {
    Map<String, Double> goodness =
        neighbours.stream()
            .collect(toMap(neighbour -> neighbour, neighbour -> index.goodness(neighbour, terms)));
    List<String> order = new ArrayList<>(neighbours);
    Collections.shuffle(order, random);
    order.sort(Comparator.comparingDouble(neighbour -> -requireNonNull(goodness.get(neighbour))));
    return order;
  }

  private static Set<String> with(Set<String> names, String one) {
    Set<String> more = new HashSet<>(names);
    more.add(one);
    return more;
  }
}
