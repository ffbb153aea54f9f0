package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.machine.wasm.TestModule;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.EngineRpc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Upgrades chains that the first release's own jar has founded and run. That is built from this
 * repository's history.
 */
@Tag("long")
class UpgradeIT {
  private static final String RELEASED = "eb2c3cd";
  private static final Path OLD = User.CHECKOUT.resolve("acceptance/target/released-" + RELEASED);

  @AutoClose private final TestCluster cluster = new TestCluster("upgrade");
  private final User admin = cluster.user;

  @BeforeAll
  static void buildTheFirstRelease() {
    new User("upgrade-build")
        .shell(
            "set -eo pipefail; old='"
                + OLD
                + "'; [ -x \"$old/quorate\" ] || { mkdir -p \"$old\"; git archive "
                + RELEASED
                + " | tar -x -C \"$old\"; }; \"$old/quorate\" --version")
        .ok();
  }

  @ParameterizedTest(name = "{0} shard(s)")
  @ValueSource(ints = {1, 2})
  void aTreeIsUpgradedNodeByNodeUnderLoad(int shards) throws IOException {
    admin.variables.put("QUORATE_TIMEOUT", "60s");
    old("cluster", "up", "--nodes", 4, "--shards", shards).ok();
    old("txn", "--then", "bank/n=0", "--then", "shop/n=0", "--then", "own/n=0").ok();
    if (shards > 1) {
      old("shards", "move", "bank", 1).ok();
      old("shards", "move", "shop", 2).ok();
    }
    Disk.write(
        admin.file("till.wasm"), TestModule.putting("shop/till", "1").toByteString()::writeTo);
    old(
            "grant",
            old("fn", "deploy", "till", admin.file("till.wasm"), "--raw").ok().out().strip(),
            "shop")
        .ok();
    old("run", "till()", "--receipt", admin.file("call.json")).ok();
    old("get", "bank/n", "shop/till", "--receipt", admin.file("values.json")).ok();

    // The last node is still old when its rules begin.
    NodeHome late = cluster.node(4 * shards);
    AtomicBoolean loading = new AtomicBoolean(true);
    try (Quorate client = cluster.client().stale().maxAge(Duration.ofMinutes(5)).connect()) {
      Txn across = Txn.create().run("increment(bank/n)").run("increment(shop/n)").run("till()");
      CompletableFuture<Long> newWrites = repeat(loading, () -> client.write(across));
      CompletableFuture<Long> oldWrites =
          repeat(loading, () -> old("run", "increment(own/n)").ok());
      try {
        assertThat(admin.run("rules", "upgrade").exits(2).line("BAD")).contains("did not say so");
        cluster.cluster.nodes().stream()
            .filter(node -> !node.equals(late))
            .forEach(node -> replace(node.name()));
        assertThat(admin.run("rules", "upgrade").exits(2).line("BAD")).contains("The Judge");
        replace("judge");
        if (shards > 1) {
          admin.run("rules", "upgrade", "--shard", 1).ok();
          client.write(across);
        }
        Output upgraded = admin.run("rules", "upgrade").ok();
        assertThat(List.of(upgraded.line("RULES"), upgraded.line("NOTE")))
            .satisfiesExactly(
                rules -> assertThat(rules).isEqualTo("2"),
                note -> assertThat(note).endsWith(late.name()));
        User.patiently()
            .until(
                () -> Files.readString(late.engine().log()).contains("wrong Block.Header.Version"));
        // Its monitor has time to report, if it were going to.
        Testbed.sleep(Duration.ofSeconds(20));
        replace(late.name());
      } finally {
        loading.set(false);
      }
      long acrossCount = Testbed.join(newWrites) + shards - 1;
      long ownCount = Testbed.join(oldWrites);
      System.out.println(
          "FIGURE: "
              + shards
              + " shard(s): "
              + acrossCount
              + " writes of this release and "
              + ownCount
              + " of the first, and none failed");
      assertThat(
              Stream.of("bank/n", "shop/n", "own/n")
                  .map(key -> Long.parseLong(admin.run("get", key, "--raw").ok().out())))
          .containsExactly(acrossCount, acrossCount, ownCount);
    }

    admin.run("run", "till()", "--receipt", admin.file("pinned.json")).ok();
    admin.run("run", "till()", "--lend", "own", "--receipt", admin.file("lent.json")).ok();
    admin.run("put", "own/note=1", "--receipt", admin.file("put.json")).ok();
    for (String receipt : List.of("call.json", "values.json", "put.json")) {
      admin.run("verify", admin.file(receipt), "--genesis", cluster.cluster.genesis()).ok();
      old("verify", admin.file(receipt), "--genesis", cluster.cluster.genesis()).ok();
    }
    // These state what a function wrote, which the first release cannot check.
    for (String receipt : List.of("pinned.json", "lent.json")) {
      admin.run("verify", admin.file(receipt), "--genesis", cluster.cluster.genesis()).ok();
      assertThat(
              old("verify", admin.file(receipt), "--genesis", cluster.cluster.genesis())
                  .exits(2)
                  .line("BAD"))
          .contains("Upgrade Quorate");
    }
    assertNewNodesJoin(cluster.cluster.chainOf(late), late);
    assertThat(cluster.cases()).allMatch(found -> found.path("convicted").isEmpty());
  }

  /**
   * It leaves the frozen sample of a switch in its home, for when rules that are not released yet
   * have changed.
   */
  @Test
  void aRecordedChainReplaysAcrossTheSwitch() {
    old("cluster", "up", "--nodes", 1).ok();
    Disk.write(
        admin.file("till.wasm"), TestModule.putting("shop/till", "1").toByteString()::writeTo);
    old("fn", "deploy", "till", admin.file("till.wasm")).ok();
    old("run", "till()").ok();
    replace("judge");
    replace("node1");
    admin.run("rules", "upgrade").ok();
    Path sample = admin.file("sample");
    String other = admin.run("keys", "new", "other", "--raw").ok().out().strip();
    admin.run("run", "till()").exits(1);
    admin.run("run", "till()", "--lend", "shop", "--receipt", admin.file("lent.json")).ok();
    Disk.write(admin.file("echo.wasm"), TestModule.echo(10).bytes().toByteString()::writeTo);
    admin.run("fn", "deploy", "echo", admin.file("echo.wasm")).ok();
    admin.run("run", "echo(shop/till)").ok();
    admin
        .run(
            "job",
            "run",
            "echo(shop/till)",
            "--out",
            "shop/copy",
            "--receipt",
            admin.file("job.json"))
        .ok();
    admin.run("grant", other, "--call", "till").ok();
    admin.run("admins", "add", other).ok();
    admin.run("admins", "remove", other).ok();

    ArrayNode blocks = Json.object().arrayNode();
    EngineRpc node = LyingNode.rpcOf(cluster.rpc(1));
    for (long height = 1, last = node.newestHeader().getHeader().getHeight();
        height <= last;
        height++) {
      ObjectNode block =
          blocks
              .addObject()
              .set(
                  "signed_header",
                  node.call("commit", Json.object().put("height", Long.toString(height)))
                      .path("signed_header"));
      node.transactions(height).stream().map(Bytes::base64).forEach(block.putArray("txs")::add);
    }
    Disk.write(sample.resolve("chain.json"), blocks);
    Disk.copy(cluster.cluster.genesis(), sample.resolve("cluster/genesis.json"));
    Stream.of("lent.json", "job.json")
        .forEach(name -> Disk.copy(admin.file(name), sample.resolve(name)));
    Disk.copy(admin.file("profiles/local.functions"), sample.resolve("local.functions"));
    FrozenIT.assertReplays(sample, "en", "US", "UTC", "UTF-8");
  }

  /**
   * One runs every block from the genesis, and one fetches a state. The node that was late must
   * vote meanwhile.
   */
  private void assertNewNodesJoin(LocalCluster chain, NodeHome late) {
    admin.run("cluster", "stop", chain.nodes().get(0).name()).ok();
    admin.run("put", "shop/last=1").ok();
    try (Processes processes = new Processes()) {
      for (boolean sync : List.of(false, true)) {
        User observer = new User("upgrade-observer-" + sync);
        observer
            .run(
                Stream.concat(
                        Stream.of(
                            "node",
                            "init",
                            "--genesis",
                            chain.genesis(),
                            "--node",
                            late.rpc() + "," + chain.nodes().get(1).rpc(),
                            "--base-port",
                            FreePorts.base()),
                        sync ? Stream.of("--sync") : Stream.empty())
                    .toArray())
            .ok();
        NodeHome node = new NodeHome(observer.file("node"));
        processes.startNode(observer, "observer-" + sync, node, "");
        Web.awaitHealthy(node);
        assertThat(Web.metric(node, "quorate_earliest_height") > 0).isEqualTo(sync);
        assertThat(observer.run("get", "shop/last", "--timeout", "60s").ok().line("RESULT"))
            .isEqualTo("1");
      }
    }
  }

  private void replace(String part) {
    old("cluster", "stop", part).ok();
    admin.run("cluster", "start", part).ok();
  }

  private static CompletableFuture<Long> repeat(AtomicBoolean goesOn, Runnable write) {
    return Testbed.async(
        () -> {
          long count = 0;
          for (; goesOn.get(); count++) {
            write.run();
          }
          return count;
        });
  }

  private Output old(Object... arguments) {
    return admin.finish(
        Stream.concat(Stream.of(OLD.resolve("quorate")), Stream.of(arguments))
            .map(Object::toString)
            .toList());
  }
}
