package io.quorate.discovery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.discovery.SearchEnd;
import io.quorate.proxy.discovery.SearchTerm;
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
    String group,
    AnnouncementStore store,
    RoutingIndex index,
    Collection<String> neighbours,
    Random random) {
  /**
   * What a query carries with it.
   *
   * @param missed the groups that did not answer, and are not waited for again
   * @param wanted how many more results it may find
   */
  record Progress(Set<String> visited, Set<String> missed, int wanted, boolean expired) {
    static Progress wanting(int limit) {
      return new Progress(Set.of(), Set.of(), limit, false);
    }

    SearchEnd ending() {
      return wanted <= 0
          ? SearchEnd.LIMIT
          : expired ? SearchEnd.EXPIRED : missed.isEmpty() ? SearchEnd.COMPLETE : SearchEnd.PARTIAL;
    }
  }

  /** The way to other super-peers, for one query. */
  interface Links {
    /** Returns the progress as it came back, or nothing if the neighbour did not answer. */
    Optional<Progress> forward(String neighbour, Progress progress);

    /** Begins to send results to where the query began. */
    CompletableFuture<?> deliver(List<Announcement> announcements);

    boolean hasExpired();
  }

  Progress run(List<SearchTerm> terms, Progress given, Links links) {
    List<Announcement> matches =
        store
            .live()
            .filter(announcement -> SearchTerm.allHold(terms, announcement))
            .collect(toCollection(ArrayList::new));
    Collections.shuffle(matches, random);
    List<Announcement> results = matches.subList(0, Math.min(matches.size(), given.wanted()));
    CompletableFuture<?> delivered =
        results.isEmpty() ? CompletableFuture.completedFuture(true) : links.deliver(results);
    Progress progress =
        new Progress(
            with(given.visited(), group), given.missed(), given.wanted() - results.size(), false);
    for (String neighbour : ranked(terms)) {
      if (progress.wanted() > 0
          && !progress.expired()
          && !progress.visited().contains(neighbour)
          && !progress.missed().contains(neighbour)) {
        Progress sent = progress;
        progress =
            (links.hasExpired() ? Optional.<Progress>empty() : links.forward(neighbour, sent))
                .orElseGet(
                    () ->
                        new Progress(
                            sent.visited(),
                            with(sent.missed(), neighbour),
                            sent.wanted(),
                            links.hasExpired()));
      }
    }
    delivered.join();
    return progress;
  }

  private List<String> ranked(List<SearchTerm> terms) {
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
