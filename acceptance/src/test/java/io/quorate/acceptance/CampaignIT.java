package io.quorate.acceptance;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.proxy.Environment;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Clients work on a cluster while it is harmed. The seed fixes the faults and each client's
 * choices, but not the timing.
 */
class CampaignIT {
  /** In the short run, clients leave some of the machine to the other stories. */
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final long seed = Long.getLong("seed", 1);

  @AutoClose private final TestCluster cluster = new TestCluster("campaign");
  private final Checker checker = new Checker(cluster);

  @Test
  void aShortCampaignEndsWithNoViolationAndEachPlantedBugIsFound() throws IOException {
    cluster.user.run("cluster", "init").ok();
    try (Faults faults = new Faults(cluster)) {
      campaign(faults, Faults.Fault.values().length, PAUSE);

      Map.of(
              Workload.Bug.LOSES_WRITES,
              List.of("not linearizable", "false read"),
              Workload.Bug.REPEATS_WRITES,
              List.of("not linearizable", "lost or doubled"),
              Workload.Bug.READS_OLD_STATE,
              List.of("not linearizable", "false read"))
          .forEach(
              (bug, findings) -> {
                try (Workload workload = new Workload(cluster, seed, bug, PAUSE)) {
                  workload.awaitWrites(50);
                  assertThat(String.join("\n", checker.history(workload.finish())))
                      .as("%s", bug)
                      .contains(findings);
                }
              });
      cluster.write("wrong=4");
      User.patiently().until(() -> !checker.verdicts().isEmpty());
      assertThat(checker.hashes(0)).singleElement().asString().contains("unequal hashes");
    }
  }

  @Test
  @Tag("long")
  void aLongCampaignEndsWithNoViolation() throws IOException {
    cluster.user.run("cluster", "init", "--keep", 100).ok();
    try (Faults faults = new Faults(cluster)) {
      campaign(faults, Integer.getInteger("faults", 200), Duration.ZERO);
      assertThat(cluster.cluster.nodes())
          .as("each node has pruned")
          .allSatisfy(node -> assertThat(Web.metric(node, "quorate_earliest_height")).isPositive());
    }
  }

  private void campaign(Faults faults, int count, Duration pause) {
    Random random = new Random(seed);
    List<Faults.Fault> deck = new ArrayList<>();
    while (deck.size() < count) {
      List<Faults.Fault> more = new ArrayList<>(List.of(Faults.Fault.values()));
      Collections.shuffle(more, random);
      deck.addAll(more);
    }
    List<Faults.Fault> dealt = deck.subList(0, count);
    List<String> violations = new ArrayList<>();
    try (Workload workload = new Workload(cluster, seed, Workload.Bug.NONE, pause)) {
      for (Faults.Fault fault : dealt) {
        // The next fault comes as soon as writes succeed, often while the last one's victim is
        // still catching up.
        workload.awaitWrites(3);
        violations.addAll(checker.hashes(0));
        assertThat(faults.ended()).as("processes that ended by themselves").isEmpty();
        Runnable undo = faults.inject(fault, random.nextInt(1, 5));
        Environment.SYSTEM
            .deadline(User.PATIENCE)
            .pause(
                Duration.ofMillis(
                    random.nextInt(4) == 0 ? random.nextInt(3_000, 6_000) : random.nextInt(1_500)));
        undo.run();
      }
      workload.awaitWrites(3);
      List<Step> steps = workload.finish();
      long last = cluster.write().height();
      cluster
          .cluster
          .nodes()
          .forEach(
              node -> User.patiently().until(() -> Web.metric(node, "quorate_height") >= last));
      violations.addAll(checker.history(steps));
      User.patiently().untilAsserted(() -> assertThat(checker.hashes(4)).isEmpty());
      violations.addAll(checker.verdicts());
      System.out.println(
          "Seed "
              + seed
              + ": "
              + new TreeMap<>(dealt.stream().collect(groupingBy(fault -> fault, counting())))
              + "; "
              + new TreeMap<>(steps.stream().collect(groupingBy(Step::kind, counting())))
              + "; "
              + workload.unknownOutcomes()
              + " unknown outcomes settled; "
              + last
              + " blocks; "
              + cluster.cases().stream()
                  .collect(groupingBy(found -> found.path("kind").asText(), counting()))
              + "; "
              + violations.size()
              + " violations.");
    }
    assertThat(violations).isEmpty();
  }
}
