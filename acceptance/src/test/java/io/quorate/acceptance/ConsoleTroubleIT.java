package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.discovery.Topology;
import io.quorate.operations.node.AggregatorHome;
import io.quorate.proxy.rpc.NodeAddress;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/**
 * The console when something is wrong with the cluster. In each story the page is loaded once, and
 * stays open.
 */
@Tag("tools")
class ConsoleTroubleIT {
  private static final List<String> SECTIONS =
      List.of("Tree", "Jobs", "Chain", "Cases", "Directory", "Receipts");

  @AutoClose private TestCluster cluster;
  @AutoClose private final Processes processes = new Processes();
  @AutoClose private TestGateway gateway;
  @AutoClose private Browser browser;
  private User user;

  @BeforeEach
  void makeUser(TestInfo story) {
    cluster = new TestCluster("console-" + story.getTestMethod().orElseThrow().getName());
    user = cluster.user;
  }

  @Test
  void drillsLeadThroughAlertAndVerdictToRepair() throws IOException {
    cluster.up("--open", "--drills").write("accounts/north=1200");
    open("");
    browser.awaitText("#pulse", "4 of 4 nodes well");

    cluster.write("wrong=4");
    assertAlertEverywhere("convicted node4", "See case 1");
    browser.follow("See case 1");
    browser.awaitText(
        "main", "What to do", "quorate node repair", "wrong/forged no value by a drill");
    browser.shoot("case");
    browser.click("#download-verdict");
    user.run("verify", browser.downloaded("verdict-"), "--genesis", cluster.cluster.genesis()).ok();
    user.run("cluster", "repair").ok();
    browser.awaitText("main", "dealt with", "Repaired since: node4");
    assertThat(browser.text("#differences td.right")).doesNotContain("node4");
    awaitWell();

    user.run("tx", "wrong=34").ok();
    assertAlertEverywhere("The chain has halted", "node3, node4");
    browser.follow("Tree");
    browser.awaitText("main", "the last state that the gateway can prove", "accounts");
    user.run("cluster", "repair").ok();
    awaitWell();

    long fault = Long.parseLong(user.run("tx", "wrong=234").ok().line("HEIGHT"));
    assertAlertEverywhere("The chain is false from height " + fault);
    browser.follow("Chain");
    browser.awaitText(
        "#nodes", "node1 honest", "node2 convicted", "node3 convicted", "node4 convicted");
    browser.awaitText("#blocks", "are left out", "accounts/north");
    assertThat(browser.text("#blocks")).doesNotContain("234\"");
    browser.shoot("chain-false");
    browser.go("tree?key=wrong/forged&height=" + fault);
    browser.awaitText("main .problem", "verdict");
    assertThat(browser.text("main")).doesNotContain("verified in", "by a drill");
    browser.follow("Tree");
    browser.awaitText("main", "the last state before the chain went wrong");

    user.run("cluster", "repair").ok();
    browser.awaitText(
        "#alerts", "serves another chain", user.run("status").line("FINGERPRINT").substring(0, 8));
    browser.click("#trust-new");
    awaitWell();
    browser.awaitText("#children", "accounts");
    browser.follow("Cases");
    browser.awaitText(
        "main",
        "Case 1 closed",
        "faulty-quorum at height " + fault,
        "checked by the gateway",
        "A new chain has taken over");
    browser.shoot("cases");
  }

  @Test
  void everyShardIsShownAndOneThatIsDownIsNotHidden() throws IOException {
    cluster.up("--shards", 2, "--open");
    user.variables.put("QUORATE_TIMEOUT", "60s");
    user.run("txn", "--then", "a/x=1", "--then", "b/x=2").ok();
    user.run("shards", "move", "a", 1).ok();
    user.run("shards", "move", "b", 2).ok();
    user.run("txn", "--then", "a/good=1", "--then", "b/good=1").ok();
    user.run("txn", "--then", "a/bad=1", "--then", "b/bad=get(b/none)").exits(1);
    open("--timeout 5s");
    browser.awaitText("main", "Keys on shard 1", "Keys on shard 2");
    browser.shoot("shards-tree");

    browser.follow("Chain");
    browser.awaitText("#nodes", "Nodes of shard 1 node1 well", "Nodes of shard 2 node2 well");
    browser.await(
        () ->
            assertThat(browser.text("#blocks"))
                .containsPattern("decide a/good=\\S+ b/good=\\S+ \\S+ ok")
                .containsPattern("decide a/bad=\\S+ b/bad=\\S+ \\S+ failed"));
    browser.follow("Shard 2");
    browser.awaitText("#blocks", "finish", "step taken");
    browser.shoot("shards-chain");
    browser.click("#blocks a");
    browser.awaitText("main", "shard 2");
    browser.follow("b");
    browser.awaitText("#children", "good 1");

    user.run("cluster", "stop", "node2").ok();
    browser.awaitText("#alerts", "Shard 2 is down");
    browser.awaitText("#pulse", "1 of 2 nodes well");
    gateway.expect(503, gateway.request("/health"));
    browser.go("tree?key=b");
    browser.awaitText("main .problem", "which nodes are down");
    user.run("cluster", "start").ok();
    browser.awaitText("#children", "good 1");

    browser.follow("Chain");
    gateway.close();
    browser.awaitText("#nodes", "node1 unknown", "node2 unknown");
  }

  @Test
  void aRemoteJudgesCaseIsShownAndItsSilenceIsToo() throws IOException {
    cluster.up("--open", "--drills");
    Instant began = Instant.now();
    cluster.write("wrong=4");
    user.run(
            "judge",
            "export",
            cluster.awaitCase(began, "faulty-minority", "open").path("id").asText(),
            user.file("verdict.json"))
        .ok();
    User remote = new User("console-remote-judge");
    NodeAddress address = NodeAddress.loopback(FreePorts.base() + 80);
    processes.start(
        remote,
        "judge",
        "./quorate judge serve --genesis " + cluster.cluster.genesis() + " --listen " + address);
    processes.awaitPort("judge", address.port());
    open("--judge " + address);
    browser.follow("Cases");
    browser.awaitText("main", "The Judge has no case");

    user.run("judge", "submit", user.file("verdict.json"), "--judge", address).ok();
    browser.awaitText("main", "faulty-minority", "Convicted: node4");
    processes.kill("judge");
    browser.awaitText("#alerts", "No verdict can be heard of");
  }

  @Test
  void aDirectoryOfSeveralGroupsSaysWhenOneIsSilent() throws IOException {
    cluster.up("--nodes", 1, "--open");
    int base = FreePorts.base();
    List<AggregatorHome> homes =
        IntStream.range(0, 3)
            .mapToObj(i -> new AggregatorHome(user.file("aggregator" + i)))
            .toList();
    List<Topology.Peer> peers =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    new Topology.Peer(
                        NodeAddress.loopback(base + 100 * i + 57), homes.get(i).key().publicKey()))
            .toList();
    Topology network =
        new Topology(
            IntStream.range(0, 3)
                .mapToObj(
                    i ->
                        new Topology.Group(
                            "g" + i,
                            List.of(peers.get(i)),
                            i == 2 ? List.of(cluster.validatorKey(1).publicKey()) : List.of(),
                            i == 0 ? List.of() : List.of("g" + (i - 1))))
                .toList());
    for (int i = 0; i < 3; i++) {
      network.write(homes.get(i).network());
      processes.start(
          user, "group" + i, "./quorate directory serve --dir " + homes.get(i).folder());
    }
    user.run("directory", "join", peers.get(2).address(), "--dir", cluster.node(1).folder()).ok();
    user.run("directory", "publish", "region", "far".repeat(60), "--dir", cluster.node(1).folder())
        .ok();
    processes.awaitPort("group0", peers.get(0).address().port());
    user.run("trust", "--directory", peers.get(0).address()).ok();
    User.patiently()
        .until(() -> user.run("find", "region", "diskSpace").out().contains("FOUND: 1"));
    open("");
    browser.follow("Directory");

    browser.type("#terms", "diskSpace > 1 M region\n");
    browser.awaitText("main", "1 node. The search was complete.", cluster.rpc(1).toString());
    browser.shoot("directory");
    processes.kill("group1");
    browser.click("main button");
    browser.awaitText("main", "A part of the directory did not answer");
  }

  private void open(String options) throws IOException {
    gateway = new TestGateway(cluster, options);
    browser = new Browser(user);
    browser.driver.get(gateway.console);
  }

  private void assertAlertEverywhere(String... words) {
    for (String section : SECTIONS) {
      browser.follow(section);
      browser.awaitText("#alerts", words);
      assertThat(browser.count("#alerts a[href^='#cases?id=']")).isPositive();
      assertThat(browser.count("#pulse .good")).isZero();
    }
  }

  private void awaitWell() {
    browser.await(
        () ->
            assertThat(browser.text("#pulse") + "|" + browser.text("#alerts") + "|")
                .contains("4 of 4 nodes well")
                .endsWith("||"));
  }
}
