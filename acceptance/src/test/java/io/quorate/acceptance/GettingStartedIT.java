package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.operations.cluster.Layout;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GettingStartedIT {
  @AutoClose private final TestCluster cluster = new TestCluster("getting-started");
  private final User user = cluster.user;

  @Test
  void theDemoLeavesAClusterThatTheScriptsControl() {
    assertThat(user.run("demo").ok().out())
        .contains("INFO: 10\n", "RESULT: 3628800\n", "cluster stop");
    User guest = cluster.guest("getting-started-guest");
    assertThat(
            user.run("cluster", "status", "--json")
                .ok()
                .json()
                .path("nodes")
                .findValuesAsText("state"))
        .containsExactly("running", "running", "running", "running");
    assertThat(user.run("cluster", "logs", "node2").ok().out())
        .contains("node2 app | ")
        .doesNotContain("node1 app | ");

    // A fresh cluster on the same ports is another chain, which only its maker trusts.
    user.shell("scripts/node4-reset.sh").ok();
    user.run("get", "demo/n").exits(3);
    JsonNode refused = guest.run("get", "demo/n", "--json").exits(4).json();
    assertThat(refused.path("rule").asText()).isEqualTo("SAME_CHAIN");
    assertThat(refused.path("error").asText()).contains("quorate trust --genesis");

    user.shell("scripts/node4-stop.sh").ok();
    assertThat(cluster.cluster.nodes())
        .allSatisfy(node -> assertThat(node.ports().firstTaken(Testbed.HOST)).isEmpty());
    assertThat(user.run("get", "demo/n").exits(5).line("BAD")).contains("Is it running?");
    user.shell("source scripts/node4-delete.sh").ok();
    assertThat(cluster.cluster.folder()).doesNotExist();
  }

  @Test
  void theDisputeDemoTellsItsStoryOnAClusterOfItsOwn() {
    assertThat(user.run("demo", "--dispute", "--base-port", cluster.basePort).ok().out())
        .containsSubsequence(
            "RESULT: 234\n",
            "RESULT: by a drill\n",
            "DISAGREEMENT WITH CLUSTER QUORUM!",
            "CONVICTED: node2 node3 node4\n",
            "$ quorate verify",
            "OK\n",
            "BAD : A verified verdict",
            "VOID: ",
            "balance=\"0\"",
            "RESULT: 100\n",
            "wrong/forged is proved absent");
    assertThat(cluster.cluster.exists()).isFalse();
    assertThat(new Layout(4, cluster.basePort, true, true).firstTaken(Testbed.HOST)).isEmpty();
  }

  @Test
  void aTakenPortIsNamedWithTheRemedy() throws IOException {
    try (var taken =
        new ServerSocket(cluster.basePort + 257, 1, InetAddress.getLoopbackAddress())) {
      assertThat(user.run("demo").exits(2).line("BAD"))
          .contains("Port " + taken.getLocalPort(), "node2", "--base-port");
    }
  }

  @Test
  void aMissingPrerequisiteIsNamedWithTheRemedy() {
    assertThat(user.shell("JAVA_HOME=/nowhere ./quorate demo").exits(2).err())
        .contains("Install a JDK");
    assertThat(user.shell("QUORATE_ENGINE=/nowhere ./quorate engine version").exits(2).line("BAD"))
        .contains("QUORATE_ENGINE names /nowhere");
    user.variables.putAll(
        Map.of(
            "PATH",
            "/nowhere",
            "QUORATE_ENGINE",
            "",
            "XDG_CACHE_HOME",
            user.file("cache").toString()));
    assertThat(
            user.finish(
                    List.of(
                        System.getProperty("java.home") + "/bin/java",
                        "-jar",
                        "cli/target/quorate.jar",
                        "engine",
                        "version"))
                .exits(2)
                .line("BAD"))
        .contains("Install Go");
  }
}
