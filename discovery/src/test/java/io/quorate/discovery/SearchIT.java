package io.quorate.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.SigningKey;
import io.quorate.proxy.discovery.Announcement;
import io.quorate.proxy.discovery.NodeAttribute;
import io.quorate.proxy.discovery.SearchEnd;
import io.quorate.proxy.discovery.SearchTerm;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The aggregators' own index and search, in networks of 1,000 super-peers. A message is one
 * transfer of the query, forwards or back.
 */
class SearchIT {
  private static final int SIZE = 1_000;
  private static final int TRIALS = 300;
  private static final Instant NOW = Instant.EPOCH;
  private static final List<SearchTerm> WANTED = SearchTerm.parse(List.of("gpu"));
  private static final List<Announcement> CARDS =
      Stream.generate(
              () ->
                  Announcement.sign(
                      List.of(new NodeAttribute("gpu", "1", List.of(), 1)),
                      NOW,
                      Announcement.LONGEST,
                      SigningKey.generate(new SecureRandom())))
          .limit(3)
          .toList();

  private final Random random = new Random(10);
  private final List<Set<Integer>> links =
      Stream.<Set<Integer>>generate(TreeSet::new).limit(SIZE).toList();

  @ParameterizedTest
  @ValueSource(strings = {"tree", "small world"})
  void theIndexFindsAllAndTheFirstWithAFifthOfARandomWalksMessages(String shape) {
    for (int peer = 0; peer < SIZE; peer++) {
      if (shape.equals("tree") && peer > 0) {
        link(peer, (peer - 1) / 4);
      }
      for (int step = 1; step <= 2 && !shape.equals("tree"); step++) {
        link(
            peer,
            random.nextInt(10) == 0
                ? (peer + 3 + random.nextInt(SIZE - 5)) % SIZE
                : (peer + step) % SIZE);
      }
    }
    long guided = 0;
    long blind = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
      List<Integer> chosen = random.ints(0, SIZE).distinct().limit(4).boxed().toList();
      World world = new World(chosen.subList(1, 4));
      blind += world.messagesToFirst(chosen.get(0));
      world.exchangeIndexes();
      guided += world.messagesToFirst(chosen.get(0));
      if (trial % 10 == 0) {
        assertThat(world.search(chosen.get(0), Search.Progress.wanting(10)).ending())
            .isEqualTo(SearchEnd.COMPLETE);
        assertThat(world.found).containsExactlyInAnyOrderElementsOf(CARDS);
        assertThat(world.messages).isEqualTo(2 * (SIZE - 1));
      }
    }
    System.out.printf(
        Locale.ROOT,
        "%s: %.1f messages to the first result, against %.1f%n",
        shape,
        (double) guided / TRIALS,
        (double) blind / TRIALS);
    assertThat(blind).isGreaterThanOrEqualTo(5 * guided);
  }

  @Test
  void aCountEchoesAroundACycleUntilItIsWithdrawn() {
    link(0, 1);
    link(1, 2);
    link(2, 0);
    World world = new World(List.of(0));
    world.exchangeIndexes();
    assertThat(List.of(world.goodness(1, 0), world.goodness(1, 2), world.goodness(0, 1)))
        .containsExactly(1.015625, 0.25390625, 0.0625);
    world.shelves.get(0).keepOnly(List.of());
    world.exchangeIndexes();
    assertThat(List.of(world.goodness(1, 0), world.goodness(1, 2), world.goodness(0, 1)))
        .containsOnly(0.0);
  }

  @Test
  void aDeadPeerHidesOnlyWhatLiesBehindItAlone() {
    link(0, 1);
    link(0, 2);
    link(1, 3);
    link(2, 3);
    link(1, 4);
    World world = new World(List.of(3, 4));
    world.dead = 1;
    assertThat(world.search(0, Search.Progress.wanting(10)).ending()).isEqualTo(SearchEnd.PARTIAL);
    assertThat(world.found).containsExactly(CARDS.get(0));
  }

  private void link(int one, int other) {
    links.get(one).add(other);
    links.get(other).add(one);
  }

  private final class World implements Search.Links {
    final List<AnnouncementStore> shelves =
        Stream.generate(() -> new AnnouncementStore(() -> NOW)).limit(SIZE).toList();
    final List<RoutingIndex> indexes = Stream.generate(RoutingIndex::new).limit(SIZE).toList();
    final List<Announcement> found = new ArrayList<>();
    int messages;
    int atFirst;
    int dead = -1;

    World(List<Integer> holders) {
      IntStream.range(0, holders.size())
          .forEach(i -> shelves.get(holders.get(i)).take(CARDS.get(i), () -> {}));
    }

    void exchangeIndexes() {
      for (int round = 0; round < RoutingIndex.HORIZON; round++) {
        for (int peer = 0; peer < SIZE; peer++) {
          Map<String, Long> own = shelves.get(peer).counts();
          for (int other : links.get(peer)) {
            indexes.get(other).put("" + peer, indexes.get(peer).rowFor("" + other, own));
          }
        }
      }
    }

    double goodness(int peer, int neighbour) {
      return indexes.get(peer).goodness("" + neighbour, WANTED);
    }

    int messagesToFirst(int origin) {
      assertThat(search(origin, Search.Progress.wanting(1)).ending()).isEqualTo(SearchEnd.LIMIT);
      return atFirst;
    }

    Search.Progress search(int origin, Search.Progress progress) {
      found.clear();
      messages = 0;
      return visit(origin, progress);
    }

    private Search.Progress visit(int peer, Search.Progress progress) {
      return new Search(
              "" + peer,
              shelves.get(peer),
              indexes.get(peer),
              links.get(peer).stream().map(String::valueOf).toList(),
              random)
          .run(WANTED, progress, this);
    }

    @Override
    public Optional<Search.Progress> forward(String neighbour, Search.Progress progress) {
      if (Integer.parseInt(neighbour) == dead) {
        return Optional.empty();
      }
      messages++;
      Search.Progress back = visit(Integer.parseInt(neighbour), progress);
      messages++;
      return Optional.of(back);
    }

    @Override
    public CompletableFuture<?> deliver(List<Announcement> announcements) {
      atFirst = found.isEmpty() ? messages : atFirst;
      return CompletableFuture.completedFuture(found.addAll(announcements));
    }

    @Override
    public boolean hasExpired() {
      return false;
    }
  }
}
