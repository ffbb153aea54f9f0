package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Messages;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** All four founders are replaced, one by one, while the nodes prune and a client writes. */
class MembershipIT {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("membership");
  private static final User USER = CLUSTER.user;
  private static User away;
  private static long counted;
  private static long early;

  @BeforeAll
  static void replaceAll() {
    CLUSTER.initPruning();
    early = CLUSTER.up().write("count=0", "old=1").height();
    away = CLUSTER.guest("membership-away");
    away.run("get", "old").ok();

    List<NodeAddress> everyone =
        IntStream.rangeClosed(1, 8)
            .mapToObj(n -> NodeAddress.loopback(CLUSTER.basePort + 100 * n + 57))
            .toList();
    try (Load load =
        Load.counting(USER.chain(TestCluster.PATIENT.withNodes(everyone)), CLUSTER.admin())) {
      for (int n = 1; n <= 4; n++) {
        assertThat(USER.run("cluster", "add-node").ok().err())
            .contains("node" + (n + 4) + " is a validator");
        USER.run("cluster", "remove-node", "node" + n).ok();
        load.awaitMore(1);
      }
      long synced = Web.metric(CLUSTER.node(8), "quorate_height");
      User.patiently().until(() -> Web.metric(CLUSTER.node(8), "quorate_earliest_height") > synced);
      counted = load.finish();
    }
    USER.run("put", "new=2", "--receipt", USER.file("new.receipt.json"), "--node", CLUSTER.rpc(8))
        .ok();
  }

  @Test
  void aClientThatWasAwayFollowsThroughHandoversThatNoEngineHas() {
    assertThat(away.run("get", "count", "--node", CLUSTER.rpc(8)).ok().line("RESULT"))
        .isEqualTo(Long.toString(counted));
    assertThat(away.run("validators", "--raw", "--node", CLUSTER.rpc(8)).ok().out())
        .isEqualTo("node5\nnode6\nnode7\nnode8\n");
    assertThat(Profile.read(away.home.profile("default")).trust().sets()).hasSize(9);
    assertThat(CLUSTER.cases()).allSatisfy(found -> assertThat(found.path("convicted")).isEmpty());
  }

  @Test
  void aReceiptNeedsOnlyTheGenesisEvenFromAClientThatNeverSawIt() {
    JsonNode header = USER.run("status", "--json").ok().json().path("header");
    User late = new User("membership-late");
    late.run(
            "trust",
            "--height",
            header.path("height"),
            "--hash",
            header.path("hash").asText(),
            "--node",
            CLUSTER.rpc(8))
        .ok();
    late.run("get", "new", "--receipt", late.file("late.receipt.json")).ok();
    User stranger = new User("membership-stranger");
    for (Path receipt : List.of(USER.file("new.receipt.json"), late.file("late.receipt.json"))) {
      assertThat(stranger.run("verify", receipt, "--genesis", CLUSTER.cluster.genesis()).ok().out())
          .contains("PROVED");
    }
  }

  @Test
  @Tag("tools")
  void thatReceiptVerifiesAYearOn() {
    User later = new User("membership-later");
    assertThat(
            later
                .shell(
                    "faketime '+1 year' ./quorate verify '"
                        + USER.file("new.receipt.json")
                        + "' --genesis '"
                        + CLUSTER.cluster.genesis()
                        + "'")
                .ok()
                .out())
        .contains("It set \"new\" to \"2\".");
    assertThat(USER.shell("faketime '+1 year' ./quorate get new").exits(4).line("BAD"))
        .as("the clock did move")
        .contains("trusting period");
  }

  @Test
  void aNodeThatLeavesAHandoverOutIsCaught() throws IOException {
    try (LyingNode liar = new LyingNode(CLUSTER.rpc(8))) {
      liar.lie =
          call -> {
            JsonNode result = call.pass();
            if (call.parameters().path("path").asText().equals(QueryProtocol.HANDOVERS_PATH)) {
              var all =
                  Messages.parse(
                      QueryWire.Handovers.parser(),
                      Json.base64(result.path("response"), "value"),
                      "handovers");
              ((ObjectNode) result.path("response"))
                  .put("value", Bytes.of(all.toBuilder().removeHeaders(2).build()).base64());
            }
            return result;
          };
      assertThat(
              new User("membership-deceived")
                  .run(
                      "trust",
                      "--genesis",
                      CLUSTER.cluster.genesis(),
                      "--node",
                      liar.address(),
                      "--json")
                  .exits(4)
                  .json()
                  .path("rule")
                  .asText())
          .isEqualTo("KNOWN_VALIDATORS");
    }
  }

  @Test
  void aPrunedHeightNamesTheEarliestOneKept() {
    long kept = Web.metric(CLUSTER.node(8), "quorate_earliest_height");
    for (String command :
        List.of("get old --height " + early, "watch old --from " + early, "history old")) {
      assertThat(
              USER.shell("./quorate " + command + " --json --node " + CLUSTER.rpc(8))
                  .exits(5)
                  .json()
                  .path("earliest")
                  .asLong())
          .as(command)
          .isGreaterThanOrEqualTo(kept);
    }
    assertThat(
            Long.parseLong(
                USER.run("node", "check", "--dir", CLUSTER.node(8).folder()).ok().line("EARLIEST")))
        .isGreaterThanOrEqualTo(kept);
  }

  @Test
  void aNodeThatPruningLeftBehindBlamesNobodyAndSyncsAgain() throws IOException {
    NodeHome node = CLUSTER.node(5);
    USER.run("cluster", "stop", "node5").ok();
    long stopped = CLUSTER.write().height();
    User.patiently()
        .until(
            () ->
                CLUSTER.write().height() > 0
                    && IntStream.rangeClosed(6, 8)
                        .allMatch(
                            n ->
                                Web.metric(CLUSTER.node(n), "quorate_earliest_height")
                                    > stopped + 1));
    try (Processes processes = new Processes()) {
      processes.startNode(USER, "behind", node, "--quorum-timeout 1s");
      User.patiently()
          .ignoreExceptions()
          .until(() -> Files.readString(USER.file("behind-app.log")).contains("node reset --sync"));
      assertThat(USER.file("behind-app.log")).content().doesNotContain("NO CLUSTER QUORUM");
    }
    USER.run("node", "reset", "--sync", "--dir", node.folder()).ok();
    USER.run("cluster", "start").ok();
    assertThat(USER.run("get", "new", "--node", CLUSTER.rpc(5)).ok().line("RESULT")).isEqualTo("2");
  }
}
