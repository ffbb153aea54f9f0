package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.simulation.world.Installation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nodes whose releases differ, around a switch of rules. */
class MixedReleasesTest {
  @AutoClose private final TestCluster cluster = new TestCluster("mixed");
  private final User admin = cluster.user;

  @ParameterizedTest
  @EnumSource(names = {"FIRST", "OUTDATED"})
  void anOldNodeStopsUnconvictedAndGoesOnOnceItIsReplaced(Installation old) throws IOException {
    cluster.upOnFirstRules();
    List.of(3, 4).forEach(node -> replace(node, old));
    assertThat(admin.run("rules", "upgrade").exits(2).line("BAD"))
        .contains("node3, node4", "Nothing was sent");
    admin.run("rules", "upgrade", "--force").exits(7);
    Testbed.sleep(Duration.ofMinutes(1));
    assertThat(admin.run("rules").ok().out()).contains("RULES: 1\n", "SCHEDULED: rules 2");
    assertThat(cluster.log(4)).contains("Install a newer release");

    replace(3, Installation.CURRENT);
    User.patiently().until(() -> admin.run("rules").ok().line("RULES").equals("2"));
    admin.run("put", "a=1").ok();
    Testbed.sleep(Duration.ofMinutes(1));
    if (old == Installation.OUTDATED) {
      assertThat(cluster.log(4))
          .contains("Install a release that has rules 2, as the validators have done");
      assertThat(cluster.node(4).isRunning(Testbed.HOST)).isFalse();
    } else {
      assertThat(cluster.log(4)).contains("ENGINE DOWN! The chain has gone on");
    }

    replace(4, Installation.CURRENT);
    cluster.kill(List.of(cluster.node(1)));
    assertThat(admin.run("put", "b=get(a)", "--timeout", "60s").ok().line("INFO")).isEqualTo("1");
    assertThat(cluster.cases()).isEmpty();
  }

  @Test
  void theAdminsThresholdSchedulesAHeightAndCanCancelIt() {
    cluster.upOnFirstRules();
    admin.run("admins", "add", admin.run("keys", "new", "second", "--raw").ok().out().strip()).ok();
    admin.run("admins", "threshold", 2).ok();
    List.of(0, 1).forEach(past -> admin.run("rules", "upgrade", "--height", past).exits(2));
    admin.run("rules", "upgrade", "--height", 900).exits(7);
    assertThat(admin.run("rules", "upgrade", "--cancel").exits(7).line("BAD"))
        .contains("quorate admins withdraw");
    byBothAdmins("--height", "900");
    assertThat(admin.run("rules", "upgrade").exits(2).line("BAD"))
        .contains("scheduled already, for height 900");
    assertThat(admin.run("validators", "remove", "node4").exits(2).line("BAD"))
        .contains("An upgrade of the rules is scheduled");
    byBothAdmins("--cancel");
    assertThat(admin.run("rules").ok().out()).doesNotContain("SCHEDULED");

    long height = cluster.write().height() + 20;
    byBothAdmins("--height", Long.toString(height));
    Testbed.sleep(Duration.ofMinutes(5));
    assertThat(admin.run("rules").ok().line("SINCE")).isEqualTo("height " + height);
  }

  @Test
  void theJudgeMustBeReadyToo() {
    cluster.upOnFirstRules("--nodes", 1);
    admin.run("cluster", "stop", "judge").ok();
    assertThat(admin.run("rules", "upgrade").exits(2).line("BAD"))
        .contains("The Judge must have rules 2");
  }

  private void byBothAdmins(String... options) {
    admin.run(Stream.concat(Stream.of("rules", "upgrade"), Stream.of(options)).toArray()).exits(7);
    assertThat(admin.run("admins", "pending").ok().line("PENDING"))
        .contains("rules upgrade " + String.join(" ", options));
    admin
        .run(
            Stream.concat(Stream.of("rules", "upgrade", "--key", "second"), Stream.of(options))
                .toArray())
        .ok();
  }

  private void replace(int node, Installation installation) {
    admin.run("cluster", "stop", node).ok();
    Testbed.WORLD.orElseThrow().daemons().install(cluster.node(node), installation);
    admin.run("cluster", "start", node).ok();
  }

  @AfterEach
  void reinstall() {
    cluster
        .cluster
        .nodes()
        .forEach(node -> Testbed.WORLD.orElseThrow().daemons().install(node, Installation.CURRENT));
  }
}
