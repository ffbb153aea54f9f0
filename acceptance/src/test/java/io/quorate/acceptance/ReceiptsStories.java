package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.Document;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.profile.GenesisFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ReceiptsStories {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("receipts");
  private static final User USER = CLUSTER.user;

  @BeforeAll
  static void start() {
    CLUSTER.up("--nodes", 1, "--open");
  }

  @Test
  void everyKindOfAnswerHasAReceiptThatNeedsNoNodeAndNoProfile() {
    String id = CLUSTER.write("r/a=1", "r/b=" + "long".repeat(20)).id().toString();
    Map<String, String> stories =
        Map.of(
            "get r/b r/none",
            "\"r/none\" had no value",
            "ls r",
            "\"r\" had exactly the 2 child(ren)",
            "run 'sum(r/a,r/a)'",
            "A step yielded \"2\".",
            "txn --if r/a=2 --then x=1 --else y=2",
            "only its else branch",
            "put 'z=get(nothing)'",
            "It was rejected, and changed nothing: nothing has no value.",
            "result " + id,
            "It set \"r/a\" to \"1\".",
            "result 1-" + "0".repeat(64),
            "It never ran.");
    User stranger = new User("receipts-stranger");
    stories.forEach(
        (command, words) -> {
          Path receipt = USER.file(words.length() + ".receipt.json");
          assertThat(
                  USER.run(
                          (Object[])
                              (command + " --receipt " + receipt).replace("'", "").split(" ", -1))
                      .line("RECEIPT"))
              .isEqualTo(receipt.toString());
          assertThat(
                  stranger
                      .run("verify", receipt, "--genesis", CLUSTER.cluster.genesis())
                      .ok()
                      .out())
              .contains(words, "ASSUMED: ");
        });
  }

  @Test
  void aWritesReceiptShowsNoOtherCallerAndFailsIfAnyPartIsChanged() throws IOException {
    Path file = USER.file("shared.receipt.json");
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      ProvedWrite mine =
          Testbed.join(
              writer
                  .send(
                      Stream.of(
                              "get(\"their secret\")",
                              "get(\"their secret\")",
                              "mine=sum(\"1\",\"2\")")
                          .map(text -> TestCluster.command(text).withFuel(100_000))
                          .toList())
                  .outcome(2));
      Disk.write(
          file,
          Receipts.ofWrite(
              chain.after(mine), mine.id(), () -> chain.block(mine.height()).command(mine.id())));
    }
    String text = Files.readString(file);
    JsonNode json = Json.parse(text.getBytes(UTF_8));
    byte[] evidence = Json.base64(json, "evidence").toArray();
    assertThat(text + Bytes.of(evidence).text())
        .contains("mine", CLUSTER.admin().publicKey().toString())
        .doesNotContain("secret");

    Trust trust = GenesisFile.trust(CLUSTER.cluster.genesis());
    ObjectNode proved = Receipts.verify(json, trust, Long.MAX_VALUE);
    for (int i = 0; i < evidence.length; i++) {
      byte[] changed = evidence.clone();
      changed[i] = (byte) (changed[i] ^ (1 << i % 8));
      assertThatThrownBy(
              () ->
                  Receipts.verify(
                      new EvidenceFile(proved, Bytes.of(changed)).toJson(Receipts.FORM),
                      trust,
                      Long.MAX_VALUE),
              "byte %d, under a fitting digest",
              i)
          .isInstanceOfAny(VerificationException.class, InputException.class);
    }
    assertThat(
            USER.run(
                    "verify",
                    Files.writeString(file, text.replace("\"value\" : \"3\"", "\"value\" : \"4\"")))
                .exits(4)
                .line("BAD"))
        .contains("does not follow");
    assertThat(
            USER.run(
                    "verify",
                    Files.writeString(file, text.replace("\"version\" : 1", "\"version\" : 3")))
                .exits(2)
                .line("BAD"))
        .contains("version 3", "Upgrade");
    USER.run("verify", Files.writeString(file, text.replace("\"version\" : 1", "\"version\" : 2")))
        .exits(4);
  }

  @Test
  void aDocumentOfAnyLengthIsNotarisedByItsDigest() throws IOException {
    byte[] content = new byte[3 * Limits.VALUE_BYTES];
    Path document = Files.write(USER.file("contract.pdf"), content);
    Path receipt = USER.file("deal.receipt.json");
    assertThat(
            USER.run("put", "deal", "--file", document, "--digest", "--receipt", receipt)
                .ok()
                .line("INFO"))
        .isEqualTo("sha256:" + Hash.of(Bytes.of(content)) + ":" + content.length);
    assertThat(USER.run("verify", receipt, "--file", document).ok().out())
        .contains("is the document that \"deal\" stands for");
    USER.run("put", "deal", "--file", document, "--digest", "--receipt", document).exits(2);
    for (String undoing : List.of("deals/1=other", "del deals/1", "del -r deals")) {
      Path undone = USER.file("undone.receipt.json");
      USER.run(
              "txn",
              "--then",
              "deals/1=" + Document.read(document).value(),
              "--then",
              undoing,
              "--receipt",
              undone)
          .ok();
      USER.run("verify", undone, "--file", document).exits(4);
    }

    content[7] = 1;
    assertThat(
            USER.run("verify", receipt, "--file", Files.write(document, content))
                .exits(4)
                .line("BAD"))
        .contains("it is not of");
    USER.run("put", "unsent=1", "--receipt", USER.file("no/such/folder.json")).exits(2);
  }

  @Test
  @Tag("real")
  void theStandardsOwnVerifierAcceptsExistenceAndAbsence() throws IOException {
    CLUSTER.write(
        IntStream.range(0, 40)
            .mapToObj(i -> "i/" + (i % 3 == 0 ? "d/" : "") + 2 * i + "=" + i)
            .toArray(String[]::new));
    List<JsonNode> answers =
        new ArrayList<>(
            List.of(
                USER.run("get", "i/2", "--ics23").ok().json(),
                USER.run("get", "i/3", "--ics23").exits(3).json()));
    List<String> expected = new ArrayList<>(List.of("exists", "absent", "refused", "refused"));
    answers.add(((ObjectNode) answers.get(0).deepCopy()).put("record", "AQEBMg=="));
    answers.add(((ObjectNode) answers.get(1).deepCopy()).set("key", answers.get(0).get("key")));
    try (ChainClient chain = USER.chain(TestCluster.PATIENT)) {
      ProvedState state = chain.read();
      Stream.concat(
              Stream.of("!", "\u00ff/\u00ff", "i/d", "i/d/0/0"),
              IntStream.range(0, 80).mapToObj(i -> "i/" + i))
          .map(KeyPath::parse)
          .forEach(
              key -> {
                answers.add(Answers.ics23(state, key));
                expected.add(state.entry(key).exists() ? "exists" : "absent");
              });
    }
    Files.write(USER.file("ics23.jsonl"), answers.stream().map(JsonNode::toString).toList());
    assertThat(
            USER.shell(
                    "cd acceptance/src/test/go/ics23 && CGO_ENABLED=0 go run ."
                        + " <\"$QUORATE_HOME/ics23.jsonl\"")
                .ok()
                .out()
                .lines())
        .isEqualTo(expected);
  }
}
