package io.quorate.acceptance;

import static io.quorate.acceptance.TestCluster.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.Job;
import io.quorate.client.JobRequest;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.Quorate;
import io.quorate.client.RejectedException;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.JobWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs on four nodes. ProgramsIT runs the examples in real languages. */
class JobsStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("jobs");
  private static final User USER = CLUSTER.user;

  @BeforeAll
  static void start() {
    CLUSTER.initPruning("--drills");
    CLUSTER.up();
    USER.variables.put("QUORATE_TIMEOUT", "60s");
    deploy(USER, "echo", TestModule.echo(1));
    deploy(USER, "spin", TestModule.command("loop > br 0 end"));
  }

  @Test
  void aLargeModulesResultIsStoredAndItsReceiptVerifiesOffline() throws IOException {
    String code = deploy(USER, "big", TestModule.echo(1).pages(30).data("x".repeat(1_200_000)));
    String plan = "north, then south. ".repeat(100);
    long written = CLUSTER.write("depots/north=" + plan).height();
    assertThat(USER.run("run", "big(depots/north)").exits(1).line("BAD"))
        .contains("quorate job run");
    assertThat(USER.run("fn", "try", "big(depots/north)", "--raw").ok().out()).isEqualTo(plan);

    Path receipt = USER.file("plan.json");
    Output done =
        USER.run(
                "job",
                "run",
                "big(depots/north, \"200\")",
                "--out",
                "plans/monday",
                "--receipt",
                receipt)
            .ok();
    assertThat(List.of(done.line("STATUS"), done.line("CODE")))
        .containsExactly("done", "big " + code);
    assertThat(done.line("RESULT")).contains(plan);
    assertThat(Long.parseLong(done.line("INPUT")))
        .isBetween(written, Long.parseLong(done.line("HEIGHT")) - 2);
    assertThat(USER.run("get", "plans/monday", "--raw").ok().out()).isEqualTo(plan);
    assertThat(USER.run("history", "plans/monday", "--json").ok().out())
        .contains(CLUSTER.admin().publicKey().toString(), done.line("ID"));
    assertThat(USER.run("job", "ls").ok().out()).contains(done.line("ID") + " done big");

    User outsider = new User("jobs-outsider");
    Disk.write(outsider.file("plan.txt"), plan);
    assertThat(
            outsider
                .run(
                    "verify",
                    receipt,
                    "--genesis",
                    CLUSTER.cluster.genesis(),
                    "--file",
                    outsider.file("plan.txt"))
                .ok()
                .out())
        .contains(
            "big(depots/north,\"200\")",
            code,
            "after height " + done.line("INPUT"),
            Hash.of(Bytes.utf8(plan)).toString(),
            done.line("FUEL") + " fuel",
            "stored at \"plans/monday\"");
    String honest = Files.readString(receipt);
    for (String part :
        List.of("then south", code.substring(0, 8), "depots/north", "plans/monday")) {
      Disk.write(outsider.file("forged.json"), honest.replace(part, "abcdef01"));
      outsider
          .run("verify", outsider.file("forged.json"), "--genesis", CLUSTER.cluster.genesis())
          .exits(4);
    }
  }

  @Test
  void aJobThatNeverEndsRunsOutOfFuelOrIsCancelled() {
    Output spent =
        USER.run("job", "run", "spin()", "--fuel", 3_000_000, "--receipt", USER.file("spent.json"))
            .exits(1);
    assertThat(List.of(spent.line("STATUS"), spent.line("FUEL")))
        .containsExactly("failed", "3000000");
    assertThat(USER.run("verify", USER.file("spent.json")).ok().out())
        .contains("used up its 3,000,000 fuel");

    String id = submitLong("spin()");
    assertThat(USER.run("job", "wait", id, "--wait", "1s").exits(6).line("BAD"))
        .contains("quorate job wait " + id);
    assertThat(USER.run("job", "run", "echo(\"passes\")", "--raw").ok().out()).isEqualTo("passes");
    assertThat(USER.run("job", "show", id).ok().line("STATUS")).isEqualTo("pending");
    assertThat(USER.run("job", "cancel", id).ok().line("STATUS")).isEqualTo("cancelled");
    assertThat(USER.run("job", "wait", id).exits(1).line("BAD")).contains("cancelled");
    USER.run("job", "cancel", id).exits(1);
    USER.run("job", "show", id + ".1").exits(3);
  }

  @Test
  @Tag("simulated")
  void aJobThatTooFewValidatorsFinishIsProvedExpired() {
    Output expired =
        USER.run("job", "run", "spin()", "--fuel", endless(), "--deadline", "1s", "--timeout", "5s")
            .exits(1);
    assertThat(expired.line("STATUS")).isEqualTo("expired");
  }

  @Test
  void aKeyNeedsARightAndARepeatSubmitsNoSecondJob() {
    String alice = USER.run("keys", "new", "alice", "--raw").ok().out().strip();
    USER.run("grant", alice, "own").ok();
    Object[] run = {"job", "run", "echo(\"a\")", "--out", "own/a", "--key", "alice", "--json"};
    assertThat(USER.run(run).exits(1).json().path("error").asText()).contains("job/echo");
    USER.run("grant", alice, "job/echo").ok();
    assertThat(USER.run(run).ok().json().path("value").asText()).isEqualTo("a");
    assertThat(
            Stream.generate(
                    () ->
                        USER.run("job", "submit", "echo(\"b\")", "--request-id", "once", "--raw")
                            .ok()
                            .out())
                .limit(2)
                .distinct())
        .hasSize(1);
    USER.run("job", "run", "echo(sum(\"1\",\"2\"))").exits(2);
  }

  /**
   * The job cannot start until two others give up their signer's slots. By then the nodes have
   * pruned all else, a new one has fetched the state, and the job needs that one's vote.
   */
  @Test
  @Tag("real")
  void aKillPruningAStateSyncAndNewValidatorsLoseNothing() throws IOException {
    try (TestCluster cluster = new TestCluster("jobs-sync")) {
      User user = cluster.user;
      cluster.initPruning();
      cluster.up();
      user.variables.put("QUORATE_TIMEOUT", "60s");
      deploy(user, "echo", TestModule.echo(1));
      deploy(user, "spin", TestModule.command("loop > br 0 end"));
      for (int i = 0; i < 15; i++) {
        cluster.write("in=" + i);
      }
      List<String> blockers =
          Stream.generate(
                  () ->
                      user.run("job", "submit", "spin()", "--fuel", Limits.JOB_FUEL, "--raw")
                          .ok()
                          .out())
              .limit(2)
              .toList();
      String id = user.run("job", "submit", "echo(in)", "--out", "out", "--raw").ok().out();
      long input = Long.parseLong(user.run("job", "show", id).ok().line("INPUT"));
      User.patiently()
          .until(
              () ->
                  cluster.write("in=later").height() > input + 40
                      && Web.metric(cluster.node(1), "quorate_earliest_height") > input - 10);
      user.run("get", "in", "--height", input).ok();

      assertThat(user.run("cluster", "add-node").ok().err()).contains("fetched the state");
      user.run("cluster", "remove-node", "node4").ok();
      cluster.kill(List.of(cluster.node(2), cluster.node(3)));
      user.run("cluster", "start", "node2").ok();
      blockers.forEach(blocker -> user.run("job", "cancel", blocker).ok());
      assertThat(user.run("job", "wait", id, "--raw").ok().out()).isEqualTo("14");
      assertThat(cluster.log(5)).contains("Ran job " + id);
    }
  }

  @Test
  void aValidatorThatSignsAWrongOutcomeIsConvicted() {
    Instant began = Testbed.now();
    assertThat(USER.run("job", "run", "echo(\"true\")", "--out", "wrong/4", "--raw").ok().out())
        .isEqualTo("true");
    JsonNode found = CLUSTER.awaitCase(began, "wrong-job-vote", "open");
    assertThat(texts(found.path("convicted"))).containsExactly("node4");
    USER.run("judge", "export", found.path("id").asText(), USER.file("verdict.json")).ok();
    Output checked =
        new User("jobs-auditor")
            .run("verify", USER.file("verdict.json"), "--genesis", CLUSTER.cluster.genesis())
            .ok();
    assertThat(checked.line("WRONG")).endsWith("voted for by node4");
    assertThat(USER.run("get", "wrong/4", "--raw").ok().out()).isEqualTo("true");

    DisputeWire.Evidence honest =
        EvidenceCodec.decode(
            Json.base64(JsonFile.readEvidence(USER.file("verdict.json"), "verdict"), "evidence"));
    Trust trust = GenesisFile.trust(CLUSTER.cluster.genesis());
    JobWire.Vote vote = honest.getJob().getVotes(0);
    assertThat(
            Verdict.reach(
                    trust,
                    honest.toBuilder()
                        .setJobReadProof(honest.getJobReadProof().substring(1))
                        .build(),
                    anyone -> true)
                .kind())
        .isEqualTo(VerdictKind.UNDECIDED);
    assertThat(
            Verdict.reach(
                    trust,
                    honest.toBuilder()
                        .setJob(
                            honest.getJob().toBuilder()
                                .addVotes(
                                    vote.toBuilder()
                                        .setFuel(1)
                                        .setSigner(
                                            CLUSTER.validatorKey(1).publicKey().toByteString())))
                        .build(),
                    anyone -> true)
                .convicted())
        .as("with a vote that its signer never signed")
        .containsExactly(CLUSTER.validatorKey(4).publicKey());
    assertThat(CLUSTER.cases()).as("three reporters made one case").hasSize(1);
  }

  @Test
  void oneHonestNodeConvictsAQuorumAndTheClusterIsPutRight() {
    try (TestCluster cluster = new TestCluster("jobs-quorum").up("--drills")) {
      User user = cluster.user;
      user.variables.put("QUORATE_TIMEOUT", "60s");
      deploy(user, "echo", TestModule.echo(1));
      cluster.write("in=true");
      Instant began = Testbed.now();
      String id = user.run("job", "submit", "echo(in)", "--out", "wrong/234", "--raw").ok().out();
      JsonNode found = cluster.awaitCase(began, "faulty-quorum", "open");
      assertThat(texts(found.path("convicted"))).containsExactly("node2", "node3", "node4");
      assertThat(texts(found.at("/job/right/votedBy"))).containsExactly("node1");
      user.run("get", "wrong/234").exits(4);
      user.run("get", "wrong/234", "--height", found.path("height").asLong() - 1).exits(3);

      user.run("cluster", "repair").ok();
      user.run("get", "wrong/234").exits(3);
      assertThat(user.run("job", "wait", id).exits(1).line("STATUS")).isEqualTo("expired");
      assertThat(user.run("job", "run", "echo(in)", "--out", "right", "--raw").ok().out())
          .isEqualTo("true");
    }
  }

  @Test
  void aJobRunsOnTheShardOfItsArguments() {
    try (TestCluster cluster = new TestCluster("jobs-shards").up("--shards", 2, "--nodes", 1)) {
      User user = cluster.user;
      deploy(user, "echo", TestModule.echo(1).pages(30).data("x".repeat(600_000)));
      Stream.of("1", "2")
          .forEach(
              shard -> {
                user.run("put", "on" + shard + "/a=" + shard).ok();
                user.run("shards", "move", "on" + shard, shard).ok();
              });
      Output done =
          user.run(
                  "job", "run", "echo(on2/a)", "--out", "new/b", "--receipt", user.file("job.json"))
              .ok();
      assertThat(
              List.of(
                  done.line("RESULT"),
                  done.line("SHARD"),
                  user.run("get", "new/b").ok().line("SHARD")))
          .containsOnly("2");
      user.run("verify", user.file("job.json"), "--genesis", cluster.cluster.genesis()).ok();
      assertThat(user.run("job", "show", done.line("ID")).ok().line("STATUS")).isEqualTo("done");
      assertThat(user.run("job", "run", "echo(on1/a, on2/a)").exits(2).line("BAD"))
          .contains("one shard");
    }
  }

  @Test
  void theLibraryHasTheSame() {
    try (Quorate quorate = CLUSTER.client().connect()) {
      Job job = quorate.runJob(JobRequest.of("echo(\"Java\")").out("library/a"));
      assertThat(job.result()).isEqualTo(quorate.get("library/a")).hasValue(Bytes.utf8("Java"));
      assertThat(quorate.jobs(1)).contains(job);
      assertThat(quorate.jobReceipt(job.id()).verify(CLUSTER.cluster.genesis()))
          .anyMatch(line -> line.contains("gave \"Java\""));
      assertThatThrownBy(() -> quorate.runJob(JobRequest.of("spin()").fuel(100_000)))
          .isInstanceOf(RejectedException.class)
          .hasMessageContaining("fuel");
      String id = quorate.submitJob(JobRequest.of("spin()").fuel(endless()));
      assertThatThrownBy(() -> quorate.awaitJob(id, Duration.ofMillis(100)))
          .isInstanceOf(OutcomeUnknownException.class);
      quorate.cancelJob(id);
      assertThat(quorate.job(id).map(Job::status)).hasValue(Job.Status.CANCELLED);
    }
  }

  @Test
  @Tag("real")
  void theGatewayHasTheSame() throws IOException {
    try (TestGateway gateway = new TestGateway(CLUSTER, "")) {
      Bytes module =
          TestModule.echo(1).pages(130).data("x".repeat(Limits.JOB_MODULE_BYTES - 5_000)).bytes();
      gateway.expect(
          200,
          gateway.post(
              "/v1/txn",
              "{'then': [{'op': 'deploy', 'name': 'web', 'moduleBase64': '"
                  + module.base64()
                  + "'}]}"));
      assertThat(gateway.get("/v1/functions").findValuesAsText("hash"))
          .contains(Hash.of(module).toString());
      JsonNode done =
          gateway.expect(
              200,
              gateway.post(
                  "/v1/jobs?wait=60&receipt=true", "{'call': 'web(\\'hello\\')', 'out': 'web/a'}"));
      assertThat(done.at("/job/value").asText()).isEqualTo("hello");
      Disk.write(USER.file("answer.json"), done);
      USER.run("verify", USER.file("answer.json")).ok();
      ((ObjectNode) done.path("job")).put("value", "bye");
      Disk.write(USER.file("answer.json"), done);
      USER.run("verify", USER.file("answer.json")).exits(4);

      String id =
          gateway
              .expect(202, gateway.post("/v1/jobs", "{'call': 'spin()'}"))
              .at("/job/id")
              .asText();
      assertThat(gateway.get("/v1/jobs?limit=1").at("/jobs/0/id").asText()).isEqualTo(id);
      gateway.expect(200, gateway.post("/v1/job/cancel", "{'id': '" + id + "'}"));
      assertThat(
              gateway.expect(409, gateway.request("/v1/job?id=" + id)).at("/job/status").asText())
          .isEqualTo("cancelled");
      gateway.expect(404, gateway.request("/v1/job?id=" + id + ".1"));
      gateway.expect(400, gateway.post("/v1/jobs", "{'call': 'spin()', 'fuel': 1}"));
      gateway.expect(200, gateway.post("/v1/txn", "{'then': [{'op': 'remove', 'name': 'web'}]}"));
      assertThat(gateway.get("/v1/functions").findValuesAsText("name")).doesNotContain("web");
    }
  }

  /**
   * Returns fuel that outlasts a story. A simulated job really burns its fuel, and then waits a
   * microsecond for each unit.
   */
  private static long endless() {
    return Testbed.WORLD.isPresent() ? 200_000_000 : Limits.JOB_FUEL;
  }

  private static String submitLong(String call) {
    return USER.run("job", "submit", call, "--fuel", endless(), "--raw").ok().out();
  }

  @CanIgnoreReturnValue
  private static String deploy(User user, String name, TestModule module) {
    Disk.write(user.file(name + ".wasm"), module.bytes().toByteString()::writeTo);
    return user.run("fn", "deploy", name, user.file(name + ".wasm"), "--raw").ok().out();
  }
}
