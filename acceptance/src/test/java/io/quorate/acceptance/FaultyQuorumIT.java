package io.quorate.acceptance;

import static io.quorate.acceptance.TestCluster.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.Quorate;
import io.quorate.client.Receipt;
import io.quorate.client.VerificationFailedException;
import io.quorate.client.View;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Rule;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** From a dishonest quorum to the next chain, by the runbook's own steps. */
class FaultyQuorumIT {
  private static final String LONG_VALUE = "a value that is too long to lie in its leaf";

  @AutoClose private final TestCluster cluster = new TestCluster("faulty-quorum");
  private final User user = cluster.user;
  private final List<Process> observer = new ArrayList<>();

  @Test
  void oneHonestNodeConvictsAQuorumAndTheChainIsRecovered() throws IOException {
    ProvedWrite earlier = cluster.up("--open", "--drills").write("a/b=10", "a/c=" + LONG_VALUE);
    User guest = cluster.guest("faulty-quorum-guest", "--node", cluster.rpc(2));
    User believer = cluster.guest("faulty-quorum-believer", "--alone", "--node", cluster.rpc(2));
    Quorate running =
        Quorate.builder().home(believer.home.folder()).nodes(cluster.rpc(2).toString()).connect();
    User operator = startObserver();

    Instant written = Instant.now();
    Output refused =
        believer.run("txverify", "wrong=234", "--node", cluster.rpc(1), "--timeout", "5s").exits(6);
    assertThat(refused.line("BAD")).isEqualTo("Cannot verify tentative result '234'!");
    String height = refused.line("HEIGHT");
    JsonNode found = cluster.verdictOn(written, "faulty-quorum");
    assertThat(texts(found.path("convicted"))).containsExactly("node2", "node3", "node4");
    assertThat(found.path("height").asText()).isEqualTo(height);
    assertThat(cluster.log(1))
        .contains("DISAGREEMENT WITH CLUSTER QUORUM!")
        .doesNotContain("NO CLUSTER QUORUM!");
    User.patiently()
        .untilAsserted(
            () ->
                assertThat(operator.file("APP.log"))
                    .content()
                    .contains("DISAGREEMENT WITH CLUSTER QUORUM!", "The Judge has the report"));
    stopObserver();
    Output deceived = believer.run("txverify", "wrong=234", "--node", cluster.rpc(2)).ok();
    assertThat(deceived.out()).containsPattern("RESULT: 234\nPROOF : [0-9a-f]{64}\nOK\n");

    Path verdict = user.file("verdict.json");
    user.run("judge", "export", found.path("id").asText(), verdict).ok();
    try (running) {
      clientsThatHeedTheVerdictRefuse(guest, believer, verdict, Long.parseLong(height));
      View before = running.read();
      believer.run("trust", "--verdict", verdict).ok();
      assertThatThrownBy(() -> running.get("a/b"))
          .isInstanceOf(VerificationFailedException.class)
          .hasMessageContaining("verdict");
      assertThatThrownBy(() -> before.get("a/b"))
          .isInstanceOf(VerificationFailedException.class)
          .hasMessageContaining("verdict");
    }

    user.run("cluster", "stop", "node1").ok();
    Path folder = user.file("recovery");
    Output recovered = recover(1, verdict, folder).ok();
    assertThat(recovered.line("ROOT")).isEqualTo(found.at("/right/appHash").asText());
    assertThat(recovered.line("VOID"))
        .isEqualTo(deceived.line("HEIGHT") + " " + deceived.line("ID") + " wrong=\"234\"");
    assertThat(folder.resolve("void.jsonl")).content().contains(deceived.line("ID"));

    user.run("cluster", "stop").ok();
    Output verified = user.run("verify", verdict).ok();
    assertThat(verified.line("CONVICTED")).isEqualTo("node2 node3 node4");
    assertThat(folder.resolve("genesis.json"))
        .content()
        .contains(verified.line("DIGEST"), verified.line("CHAIN"));
    Path changed =
        Files.writeString(
            user.file("changed.json"),
            Files.readString(verdict).replaceFirst("\"node2\"", "\"node1\""));
    assertThat(user.run("verify", changed).exits(4).line("BAD"))
        .contains("\"convicted\" does not follow");
    assertThat(recover(2, verdict, user.file("other")).exits(4).line("BAD"))
        .contains("Use an honest node");

    Path genesis = folder.resolve("genesis.json");
    // As if an earlier switch had been killed when it had moved the old data away.
    Path retired = Disk.createFolder(cluster.node(1).retired(verified.line("CHAIN")));
    Disk.move(cluster.node(1).folder().resolve("data"), retired.resolve("data"));
    for (NodeHome node : cluster.cluster.nodes()) {
      assertThat(
              Path.of(
                  user.run("node", "switch", "--dir", node.folder(), "--genesis", genesis)
                      .ok()
                      .line("RETIRED"),
                  "data/blockstore.db"))
          .isDirectory();
    }

    user.run("cluster", "start").ok();

    JsonNode stayed =
        guest.run("get", "a/b", "--height", earlier.height(), "--json").exits(5).json();
    assertThat(stayed.path("earliest").asLong())
        .as("no client moves by itself, and the new chain has none of the old blocks")
        .isEqualTo(Long.parseLong(height) + 1);
    assertThat(guest.run("get", "a/b", "--json").exits(4).json().path("rule").asText())
        .isEqualTo("NOT_CONVICTED");
    guest.run("trust", "--genesis", genesis).ok();
    guest.run("verify", verdict).ok();
    assertThat(guest.run("ls", "-r", "--raw", "--height", height).ok().out().lines())
        .containsExactly("a", "wrong", "a/b", "a/c");
    assertThat(guest.run("get", "a/c", "--raw").ok().out()).isEqualTo(LONG_VALUE);
    assertThat(guest.run("result", earlier.id()).ok().line("STATUS")).isEqualTo("applied");
    ProvedWrite next = cluster.write("sum(a/b,wrong)");
    assertThat(next.outcome().value().text()).isEqualTo("244");
    assertThat(next.height()).isGreaterThan(Long.parseLong(height));
    assertThat(next.provedBy().validators().members()).hasSize(3);
    assertThat(cluster.cases())
        .extracting(old -> old.path("status").asText())
        .containsExactly("closed");
  }

  private void clientsThatHeedTheVerdictRefuse(
      User guest, User believer, Path verdict, long height) {
    NodeAddress faulty = cluster.rpc(2);
    assertThat(
            believer
                .run(
                    "get",
                    "a/b",
                    "--node",
                    faulty,
                    "--judge",
                    cluster.cluster.judge().address(),
                    "--json")
                .exits(4)
                .json()
                .path("rule")
                .asText())
        .isEqualTo("NOT_CONVICTED");
    believer.run("put", "a/b=11", "--node", faulty, "--verdict", verdict).exits(4);
    assertThat(believer.run("get", "a/b", "--node", faulty).ok().line("RESULT"))
        .as("this profile has dropped its Judge")
        .isEqualTo("10");

    for (long at : List.of(height - 1, height)) {
      Path receipt = user.file("at.receipt.json");
      believer.run("get", "a/b", "--node", faulty, "--height", at, "--receipt", receipt).ok();
      believer.run("verify", receipt, "--verdict", verdict).exits(at < height ? 0 : 4);
      Supplier<List<String>> byTheLibrary =
          () -> Receipt.read(receipt).verify(cluster.cluster.genesis(), List.of(verdict));
      if (at < height) {
        assertThat(byTheLibrary.get()).singleElement().asString().contains("\"10\"");
      } else {
        assertThatExceptionOfType(VerificationFailedException.class)
            .isThrownBy(byTheLibrary::get)
            .matches(refusal -> refusal.rule() == Rule.NOT_CONVICTED);
      }
      user.run("verify", receipt).exits(at < height ? 0 : 4);
      Disk.write(user.home.profile("damaged"), "{");
      user.run("verify", receipt, "--profile", "local").exits(at < height ? 0 : 4);
      Disk.delete(user.home.profile("damaged"));
    }

    // Neither of these profiles was told of a Judge or a verdict.
    user.run("get", "a/b", "--node", faulty).exits(4);
    user.run("put", "a/b=11", "--node", faulty).exits(4);
    guest.run("get", "a/b", "--height", height).exits(4);
    assertThat(Profile.read(guest.home.profile("default")).safeguards().firstFalseHeader())
        .isEqualTo(height + 1);
    assertThat(guest.run("get", "a/b", "--height", height - 1).ok().line("RESULT")).isEqualTo("10");
  }

  /** The new chain leaves node 4 out. */
  private Output recover(int node, Path verdict, Path folder) {
    return user.run(
        "recover",
        "--dir",
        cluster.node(node).folder(),
        "--verdict",
        verdict,
        "--out",
        folder,
        "--validator",
        "node1,node2",
        "--validator",
        "third=" + cluster.validatorKey(3).publicKey());
  }

  private User startObserver() throws IOException {
    User operator = new User("faulty-quorum-observer");
    Output made =
        operator
            .run(
                "node",
                "init",
                "--genesis",
                cluster.cluster.genesis(),
                "--node",
                cluster.rpc(2) + "," + cluster.rpc(3),
                "--judge",
                cluster.cluster.judge().address(),
                "--base-port",
                cluster.basePort + 500)
            .ok();
    assertThat(made.line("OBSERVER")).hasSize(64);
    for (String label : List.of("APP", "ENGINE")) {
      observer.add(0, operator.spawn(made.line(label), operator.file(label + ".log")));
    }
    try (ChainClient chain = operator.chain(TestCluster.PATIENT)) {
      User.patiently()
          .ignoreExceptions()
          .until(
              () ->
                  chain.nodes().ask(EngineRpc::isFollowing)
                      && chain.read().get(KeyPath.parse("a/b")).isPresent());
    }
    return operator;
  }

  @AfterEach
  void stopObserver() {
    observer.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
