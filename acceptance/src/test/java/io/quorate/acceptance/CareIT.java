package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.operations.node.NodeHome;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.GenesisFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** One node meets each trouble in turn, and is mended. */
class CareIT {
  @AutoClose private final TestCluster cluster = new TestCluster("care");
  @AutoClose private final Processes processes = new Processes();
  private final User user = cluster.user;

  @Test
  void eachFaultStopsTheNodeWithItsCauseAndABackupOutlivesTheChain()
      throws IOException, RocksDBException {
    cluster.up("--nodes", 1).write("count=0", "kept=" + "long".repeat(50));
    NodeHome node = cluster.node(1);
    Path backup = user.file("node.backup");
    try (Load load = Load.counting(user.chain(TestCluster.PATIENT), cluster.admin())) {
      load.awaitMore(2);
      user.run("node", "backup", backup, "--dir", node.folder()).ok();
      user.run("node", "check", "--dir", node.folder()).ok();
      load.awaitMore(2);
      load.finish();
    }
    assertMetricsCoverTheAlertRules(node);
    user.run("cluster", "stop").ok();
    assertThat(cluster.log(1))
        .endsWith("Stopped.\n")
        .doesNotContain("Exception", "WARN", node.validatorKey().seed().hex());
    assertThat(
            Stream.of(
                backup,
                node.folder().resolve("config/priv_validator_key.json"),
                node.folder().resolve("config/node_key.json"),
                user.file("keys/admin.json")))
        .allSatisfy(
            file ->
                assertThat(Files.getPosixFilePermissions(file))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------")));

    assertThat(start(node, "--min-free", 2_000_000_000).exits(70).line("BAD"))
        .contains("is full", "Make room");

    ObjectNode genesis = GenesisFile.json(node.genesis());
    Disk.write(node.genesis(), genesis.deepCopy().put("chain_id", "other"));
    assertThat(start(node).exits(2).line("BAD")).contains("The store is of the chain");
    Disk.write(node.genesis(), genesis);

    setFormat(node, 99);
    assertThat(start(node).exits(70).line("BAD")).contains("has format 99", "Upgrade");
    setFormat(node, 2);

    Path table = node.store().resolve(Disk.names(node.store(), ".sst").get(0) + ".sst");
    byte[] sound = Files.readAllBytes(table);
    Files.write(
        table, new String(sound, ISO_8859_1).replace("longlong", "lostlost").getBytes(ISO_8859_1));
    assertThat(user.run("node", "check", "--dir", node.folder()).exits(70).line("BAD"))
        .contains("is damaged");
    assertThat(
            user.run("node", "backup", user.file("useless.backup"), "--dir", node.folder())
                .exits(70)
                .line("BAD"))
        .contains("is damaged");
    assertThat(user.file("useless.backup")).doesNotExist();
    processes.start(user, "damaged", "./quorate node --dir '" + node.folder() + "'");
    processes.start(user, "engine", "./quorate engine node --home '" + node.folder() + "'");
    User.patiently()
        .until(() -> user.run("get", "kept").exit() != 0 && !processes.isAlive("damaged"));
    assertThat(user.file("damaged.log")).content().contains("is damaged", "quorate node restore");
    processes.stop("engine");
    processes.start(
        user, "waiting", "'" + Testbed.HOST.engine() + "' node --home '" + node.folder() + "'");
    User.patiently()
        .ignoreExceptions()
        .until(() -> Files.readString(user.file("waiting.log")).contains("failed to connect"));
    assertThat(user.run("node", "restore", backup, "--dir", node.folder()).exits(2).line("BAD"))
        .contains("its engine is process");
    processes.stop("waiting");
    assertThat(user.run("node", "reset", "--sync", "--dir", node.folder()).exits(2).line("BAD"))
        .contains("only founder");
    Files.write(table, sound);

    user.run("cluster", "start", "node1").ok();
    user.run("get", "kept").ok();
    user.run("cluster", "stop").ok();
    assertALoneValidatorGoesOnOnlyAsANewChain(node, backup);
  }

  private void assertALoneValidatorGoesOnOnlyAsANewChain(NodeHome node, Path backup)
      throws IOException {
    byte[] whole = Files.readAllBytes(backup);
    byte[] changed = whole.clone();
    changed[whole.length / 2]++;
    for (byte[] damaged : List.of(changed, Arrays.copyOf(whole, whole.length - 30))) {
      assertThat(
              user.run(
                      "node",
                      "restore",
                      Files.write(user.file("damaged.backup"), damaged),
                      "--dir",
                      node.folder())
                  .exits(2)
                  .line("BAD"))
          .containsAnyOf("Cannot unpack", "not a whole backup");
    }
    assertThat(user.run("node", "restore", backup, "--dir", node.folder()).exits(2).line("BAD"))
        .contains("would fork the chain");

    user.run(
            "genesis",
            "member",
            "heir",
            "--host",
            "localhost",
            "--base-port",
            cluster.basePort + 200,
            "--out",
            user.file("heir.json"))
        .ok();
    user.run(
            "genesis",
            "assemble",
            user.file("heir.json"),
            "--from",
            backup,
            "--out",
            user.file("next"))
        .ok();
    user.run("node", "join", user.file("next")).ok();
    NodeHome heir = new NodeHome(user.file("node"));
    Files.move(heir.genesis(), user.file("lost.json"));
    assertThat(user.run("node", "join", user.file("next")).exits(2).line("BAD"))
        .contains("may have signed");
    Files.move(user.file("lost.json"), heir.genesis());
    processes.startNode(user, "heir", heir, "");
    Web.awaitHealthy(heir);
    user.run("profiles", "--use", "node").ok();
    assertThat(user.run("put", "copy=get(kept)", "--timeout", "60s").ok().line("INFO"))
        .startsWith("longlong");
  }

  private void assertMetricsCoverTheAlertRules(NodeHome node) throws IOException {
    try (TestGateway gateway = new TestGateway(cluster, "")) {
      gateway.get("/v1/get?key=kept");
      List<Integer> ports =
          List.of(node.ports().metrics(), cluster.cluster.judge().port(), gateway.port);
      assertThat(ports)
          .allSatisfy(port -> assertThat(Web.get(port, "/health").statusCode()).isEqualTo(200));
      List<String> names =
          Pattern.compile("quorate_[a-z_]+")
              .matcher(Files.readString(User.CHECKOUT.resolve("deploy/alerts.yml")))
              .results()
              .map(MatchResult::group)
              .toList();
      assertThat(ports.stream().map(port -> Web.get(port, "/metrics").body()).collect(joining()))
          .contains(names);
      assertThat(Web.metric(node, "quorate_voting_power")).isEqualTo(10);

      user.run("cluster", "stop", "node1").ok();
      assertThat(Web.get(gateway.port, "/health").statusCode()).isEqualTo(503);
    }
  }

  private Output start(NodeHome node, Object... options) {
    return user.run(
        Stream.concat(Stream.of("node", "--dir", node.folder()), Stream.of(options)).toArray());
  }

  private static void setFormat(NodeHome node, int format) throws RocksDBException {
    try (var rocks = RocksDB.open(node.store().toString())) {
      rocks.put(new byte[] {'f'}, new byte[] {(byte) format});
    }
  }
}
