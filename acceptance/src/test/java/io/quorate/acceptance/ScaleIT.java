package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.client.Quorate;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each of these prints the figures that docs/performance.md gives. */
@Tag("long")
class ScaleIT {
  @AutoClose private final TestCluster cluster = new TestCluster("scale");
  @AutoClose private final Processes processes = new Processes();
  private final User user = cluster.user;

  @Test
  void aFifthNodeSyncsAMillionKeysAndASixthMeetsALiarAndACrash() throws IOException {
    user.run("cluster", "init").ok();
    AtomicBoolean lying = new AtomicBoolean();
    try (Relay liar =
        new Relay(
            cluster.node(1).ports().abci(),
            (from, to) -> spoilChunks(new BufferedInputStream(from), to, lying))) {
      Path config = cluster.node(1).config().file();
      Files.writeString(
          config,
          Files.readString(config).replaceFirst("unix://[^\"]*", "tcp://127.0.0.1:" + liar.port()));
      cluster.up().write("count=0");
      fill(1_000_000);
      try (Load load = Load.counting(user.chain(TestCluster.PATIENT), cluster.admin())) {
        load.awaitMore(5);
        long before = load.written();
        Instant began = Instant.now();
        String said = user.run("cluster", "add-node").ok().err();
        System.out.println(
            said
                + "add-node took "
                + Duration.between(began, Instant.now()).toSeconds()
                + " s in all, with "
                + (load.written() - before)
                + " writes meanwhile.");
        assertThat(load.written()).isGreaterThan(before);
        assertThat(user.run("status", "--node", cluster.rpc(5)).ok().line("VALUES"))
            .isEqualTo("1000001");
        assertThat(user.run("validators", "--raw").ok().out()).contains("node5");
        load.finish();
      }

      lying.set(true);
      User sixth = new User("scale-sixth");
      sixth
          .run(
              "node",
              "init",
              "--genesis",
              cluster.cluster.genesis(),
              "--node",
              cluster.rpc(1) + "," + cluster.rpc(2),
              "--sync",
              "--base-port",
              cluster.basePort + 600)
          .ok();
      NodeHome node = new NodeHome(sixth.file("node"));
      processes.startNode(sixth, "sixth", node, "");
      User.patiently().until(() -> Web.metric(node, "quorate_store_bytes") > 20_000_000);
      processes.kill("sixth-app", "sixth-engine");
      assertThat(sixth.run("node", "check").exits(2).line("BAD")).contains("The store is empty");
      processes.startNode(sixth, "sixth", node, "");
      User.patiently()
          .atMost(Duration.ofMinutes(6))
          .until(() -> sixth.run("get", row(999_999)).exit() == 0);
      assertThat(sixth.file("sixth-app.log")).content().contains("Rejected the peer");
      sixth.run("node", "check").ok();
    }
  }

  @Test
  void diskAndMemoryLevelOffUnderSteadyOverwrites() {
    cluster.up("--nodes", 1, "--keep", 100);
    NodeHome node = cluster.node(1);
    Random random = new Random(1);
    List<List<Long>> samples = new ArrayList<>();
    // A node keeps its last minute, so its size follows the rate of blocks. Run nothing beside it.
    Instant began = Instant.now();
    AtomicLong turns = new AtomicLong();
    try (Load load =
        new Load(
            user.chain(TestCluster.PATIENT),
            cluster.admin(),
            48,
            Duration.ZERO,
            turn -> {
              Environment.SYSTEM
                  .deadline(User.PATIENCE)
                  .pause(
                      Duration.between(
                          Instant.now(), began.plusMillis(5 * turns.getAndIncrement())));
              return TestCluster.command(
                  random
                      .ints(5, 0, 20_000)
                      .mapToObj(
                          i ->
                              row(i)
                                  + "="
                                  + random.longs(10).mapToObj(Long::toHexString).collect(joining()))
                      .toArray(String[]::new));
            })) {
      for (int sample = 0; sample < 12 * Integer.getInteger("minutes", 20); sample++) {
        Environment.SYSTEM.deadline(User.PATIENCE).pause(Duration.ofSeconds(5));
        samples.add(
            List.of(
                megabytes(node.store()),
                megabytes(node.folder().resolve("data/blockstore.db"))
                    + megabytes(node.folder().resolve("data/state.db")),
                resident(node.app()),
                resident(node.engine())));
        System.out.println(
            5 * samples.size()
                + " s, "
                + load.written()
                + " writes, height "
                + Web.metric(node, "quorate_height")
                + ": store, engine's stores, node's memory, engine's memory "
                + samples.get(sample)
                + " MB");
      }
      assertThat(load.finish())
          .as("the records of writes have reached their bound")
          .isGreaterThan(2L * Limits.RECORDS_KEPT);
    }
    int quarter = samples.size() / 4;
    for (int column = 0; column < 4; column++) {
      int chosen = column;
      List<Double> means =
          IntStream.range(0, 4)
              .mapToObj(
                  part ->
                      samples.subList(part * quarter, (part + 1) * quarter).stream()
                          .mapToLong(sample -> sample.get(chosen))
                          .average()
                          .orElseThrow())
              .toList();
      System.out.println(
          "Column "
              + column
              + ", the mean of each quarter: "
              + means.stream().map(Math::round).toList());
      // Steady growth would make the last quarter's mean 40% higher. Compaction makes single
      // samples swing by more.
      assertThat(means.get(3)).as("column %d", column).isLessThan(1.15 * means.get(2));
    }
  }

  @Test
  void aSmallHeapServesTenMillionKeys() {
    int keys = Integer.getInteger("keys", 10_000_000);
    user.run("cluster", "init", "--nodes", 1, "--keep", 100).ok();
    user.variables.put("JAVA_TOOL_OPTIONS", "-Xmx512m");
    processes.startNode(user, "node", cluster.node(1), "");
    Web.awaitHealthy(cluster.node(1));
    fill(keys);
    processes.stop("node-app");
    processes.startNode(user, "node", cluster.node(1), "");
    Web.awaitHealthy(cluster.node(1));

    try (Quorate quorate = cluster.client().connect()) {
      Instant began = Instant.now();
      new Random(1)
          .ints(20_000, 0, keys)
          .forEach(i -> assertThat(quorate.get(row(i))).hasValue(Bytes.utf8("v" + i)));
      Instant read = Instant.now();
      new Random(2).ints(200, 0, keys).forEach(i -> quorate.put(row(i), "changed"));
      System.out.println(
          "20,000 verified reads took "
              + Duration.between(began, read).toSeconds()
              + " s, and 200 writes "
              + Duration.between(read, Instant.now()).toSeconds()
              + " s. The store has "
              + megabytes(cluster.node(1).store())
              + " MB.");
    }
    assertThat(user.run("status").ok().line("VALUES")).isEqualTo(Integer.toString(keys));
    Instant began = Instant.now();
    user.run("node", "check", "--dir", cluster.node(1).folder()).ok();
    System.out.println(
        "node check took "
            + Duration.between(began, Instant.now()).toSeconds()
            + " s. The node's resident memory is "
            + resident(processes.pid("node-app"))
            + " MB.");
  }

  /**
   * The drill makes a quorum lie about the second job, so that its read proof must carry all that
   * it read.
   */
  @Test
  void aJobScansAMillionKeysAndTheJudgeRunsItAgain() {
    user.shell("examples/programs/build c").ok();
    cluster.up("--drills");
    Disk.write(
        user.file("rows.csv"),
        IntStream.range(0, 1_000_000)
            .mapToObj(i -> row(i) + "," + i + "\n")
            .collect(joining("", "key,value\n", "")));
    user.run("import", user.file("rows.csv"), "--timeout", "60s").ok();
    user.run("fn", "deploy", "total", User.CHECKOUT.resolve("examples/programs/target/total.wasm"))
        .ok();
    Instant began = Instant.now();
    assertThat(user.run("job", "run", "total(\"rows\")", "--raw").ok().out())
        .isEqualTo("1000000 keys, total 499999500000\n");
    System.out.println(
        "The job took " + Duration.between(began, Instant.now()).toSeconds() + " s.");
    Instant lied = Instant.now();
    user.run("job", "submit", "total(\"rows\")", "--out", "wrong/234").ok();
    User.patiently().atMost(Duration.ofMinutes(10)).until(() -> !cluster.cases().isEmpty());
    JsonNode found = cluster.awaitCase(lied, "faulty-quorum", "open");
    System.out.println(
        "The verdict came after "
            + Duration.between(lied, Instant.now()).toSeconds()
            + " s, with "
            + found.path("evidenceBytes")
            + " bytes of evidence.");
  }

  @Test
  void aTableOfAMillionRowsHasSmallAnswersAndSmallReceipts() throws IOException {
    cluster.up();
    user.variables.put("QUORATE_TIMEOUT", "60s");
    Disk.write(
        user.file("rows.csv"),
        IntStream.range(0, 1_000_000)
            .mapToObj(
                i ->
                    "S"
                        + (1_000_000 + i)
                        + ",2026-06-30,Supplier "
                        + i % 50
                        + ",1234.50,note "
                        + i
                        + "\n")
            .collect(joining("", "Shipment,Date,Supplier,Amount,Note\n", "")));
    timed(
        "The import",
        "import",
        user.file("rows.csv"),
        "--key-column",
        "Shipment",
        "--under",
        "ledger");
    timed("The export", "export", user.file("back.csv"), "--table", "--prefix", "ledger");
    assertThat(Files.mismatch(user.file("rows.csv"), user.file("back.csv"))).isEqualTo(-1);
    String height =
        user.run("history", "ledger/S1654321", "--json")
            .ok()
            .json()
            .at("/changes/0/height")
            .asText();
    for (String command :
        List.of(
            "get ledger/S1654321",
            "history ledger/S1654321 --since " + height + " --until " + height)) {
      Path file = user.file("row.json");
      user.run((Object[]) (command + " --receipt " + file).split(" ", -1)).ok();
      System.out.println("The receipt of '" + command + "' has " + Files.size(file) + " bytes.");
      assertThat(Files.size(file)).isLessThan(5_000);
      assertThat(Json.base64(JsonFile.readEvidence(file, "receipt"), "evidence").text())
          .containsOnlyOnce("note ");
      user.run("verify", file, "--genesis", cluster.cluster.genesis()).ok();
    }
    try (LyingNode counter = new LyingNode(cluster.rpc(1))) {
      for (String command :
          List.of(
              "ls ledger --reverse --limit 20 --values",
              "ls ledger --count",
              "diff ledger --from "
                  + user.run("put", "ledger/S1654321", "{}").ok().line("HEIGHT"))) {
        user.run("put", "ledger/S1654321", command).ok();
        List<Integer> replies = new CopyOnWriteArrayList<>();
        counter.lie =
            call -> {
              JsonNode reply = call.pass();
              replies.add(reply.toString().length());
              return reply;
            };
        user.run((Object[]) (command + " --node " + counter.address()).split(" ", -1)).ok();
        System.out.println(
            "'" + command + "' took requests whose replies had these bytes: " + replies);
        assertThat(replies).hasSizeLessThan(20).allMatch(bytes -> bytes < 20_000);
      }
    }

    assertThat(timed("The deletion", "del", "-r", "ledger").line("INFO")).isEqualTo("1000000");
  }

  @CanIgnoreReturnValue
  private Output timed(String what, Object... command) {
    Instant began = Instant.now();
    Output output = user.run(command).ok();
    System.out.println(
        what + " took " + Duration.between(began, Instant.now()).toSeconds() + " s.");
    return output;
  }

  private void fill(int keys) {
    Path rows = user.file("rows.csv");
    Instant began = Instant.now();
    for (int from = 0; from < keys; from += 1_000_000) {
      Disk.write(
          rows,
          IntStream.range(from, Math.min(keys, from + 1_000_000))
              .mapToObj(i -> row(i) + ",v" + i + "\n")
              .collect(joining("", "key,value\n", "")));
      user.run("import", rows, "--timeout", "60s").ok();
    }
    System.out.println(
        keys
            + " keys were written in "
            + Duration.between(began, Instant.now()).toSeconds()
            + " s.");
  }

  private static String row(int number) {
    return "rows/" + Integer.toString(100_000_000 + number).substring(1);
  }

  private static void spoilChunks(InputStream from, OutputStream to, AtomicBoolean lying)
      throws IOException {
    for (var reply = Abci.Response.parseDelimitedFrom(from);
        reply != null;
        reply = Abci.Response.parseDelimitedFrom(from)) {
      byte[] chunk = reply.getLoadSnapshotChunk().getContent().toByteArray();
      if (lying.get() && chunk.length > 0) {
        chunk[chunk.length / 2]++;
        reply =
            Abci.Response.newBuilder()
                .setLoadSnapshotChunk(
                    Abci.Chunk.newBuilder().setContent(ByteString.copyFrom(chunk)))
                .build();
      }
      reply.writeDelimitedTo(to);
    }
  }

  private static long megabytes(Path folder) {
    return Disk.names(folder, "").stream()
            .mapToLong(name -> folder.resolve(name).toFile().length())
            .sum()
        / 1_000_000;
  }

  private long resident(Daemon daemon) {
    return resident(Testbed.HOST.processOf(daemon).flatMap(ProcessHandle::of).orElseThrow().pid());
  }

  private long resident(long pid) {
    return Long.parseLong(user.shell("ps -o rss= -p " + pid).ok().out().strip()) / 1_000;
  }
}
