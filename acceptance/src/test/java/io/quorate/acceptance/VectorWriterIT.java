package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.quorate.client.Change;
import io.quorate.client.ChangeRange;
import io.quorate.client.KeyRange;
import io.quorate.client.Quorate;
import io.quorate.client.Receipt;
import io.quorate.client.Txn;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedState;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.wire.ReceiptWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.tree.TreeClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Makes the conformance vectors anew. What each must give is stated here, and not taken from a
 * verifier.
 */
@Tag("long")
class VectorWriterIT {
  private static final Path FROZEN = User.CHECKOUT.resolve("acceptance/src/test/resources/frozen");
  private static final String ODD_KEY = "odd/a \"b\" é\u202e";
  private static final String ODD_TEXT = "\ufeffq\"\\\n\t\u0001\u0085\u2028é\ud83d\ude00";

  private final List<Vector> vectors = new ArrayList<>();
  private final Path out = Path.of(System.getProperty("vectors", Vector.FOLDER.toString()));
  private User user;
  private String chain;

  @Test
  void write() throws IOException {
    Disk.delete(out);
    firstRelease();
    for (int rules = 1; rules <= 2; rules++) {
      try (TestCluster cluster = new TestCluster("vectors-" + rules)) {
        begin(
            "rules-" + rules,
            rules == 1 ? cluster.upOnFirstRules("--open") : cluster.up("--drills"));
        reads(cluster);
        writes();
        if (rules == 2) {
          secondRules();
          answers(cluster);
          handover();
          verdict(cluster);
        }
      }
    }
    try (TestCluster cluster = new TestCluster("vectors-shards")) {
      begin("shards", cluster.up("--shards", 2));
      shards(cluster);
    }
    Vector.write(out, vectors);

    assertThat(vectors)
        .allSatisfy(
            vector -> vector.verify(new User("vectors-outsider"), out).exits(vector.exit()));
  }

  private void firstRelease() throws IOException {
    chain = "first-release";
    copy(FROZEN.resolve("cluster/genesis.json"), genesis());
    for (String name : Disk.names(FROZEN.resolve("receipts"), ".json")) {
      good(name, JsonFile.readEvidence(FROZEN.resolve("receipts/" + name + ".json"), "receipt"));
    }
    chain = "first-release-four";
    copy(FROZEN.resolve("absent-vote/genesis.json"), genesis());
    good(
        "absent-vote",
        JsonFile.readEvidence(FROZEN.resolve("absent-vote/receipt.json"), "receipt"));
    chain = "first-release-shards";
    copy(FROZEN.resolve("shards/genesis-1.json"), genesis());
    good("values", JsonFile.readEvidence(FROZEN.resolve("shards/values.json"), "receipt"));
  }

  private void reads(TestCluster cluster) throws IOException {
    try (Quorate client = cluster.client().connect()) {
      client.write(
          Txn.create()
              .put("t/a", "1")
              .put("t/b", "a value that is too long to lie in its leaf")
              .put("t/b/x", "2")
              .put("t/c", Bytes.fromHex("ff0022c3"))
              .put("t/d/y", "")
              .put(ODD_KEY, ODD_TEXT));
      client.write(Txn.create().put("t/a", "2").delete("t/a").put("t/e", "5"));
      client.put("t/a", "3");
      for (int batch = 0; batch < 2; batch++) {
        cluster.write(
            IntStream.range(550 * batch, 550 * batch + 550)
                .mapToObj(i -> "m/" + i + "=")
                .toArray(String[]::new));
      }
      List<Change> changes = client.read().history("t/a", 10).changes();
      Instant second = changes.get(1).time();

      JsonNode values =
          spoiled(
              saved("values", "get", "t/b", "t/a", "t/c", "t/d", "t/d/y", "t/none", ODD_KEY, "t/a"),
              Forgery.OF_ANY_KIND);
      bad(
          "values",
          values,
          Forgery.of(
              "other-long-value",
              Rule.ATTACHMENT,
              receipt ->
                  receipt.setPages(
                      0,
                      receipt.getPages(0).toBuilder()
                          .setAttachments(
                              0,
                              receipt.getPages(0).getAttachments(0).toBuilder()
                                  .setContent(ByteString.copyFromUtf8("another"))))));
      bad(
          "values",
          values,
          Forgery.of(
              "key-not-proved",
              Rule.PROOF_COMPLETE,
              receipt -> receipt.setValues(receipt.getValues().toBuilder().addKeys("m/7"))));
      bad(
          "values",
          values,
          Forgery.of(
              "key-with-slash",
              Rule.WELL_FORMED,
              receipt -> receipt.setValues(receipt.getValues().toBuilder().setKeys(0, "/t/b"))));
      bad(
          "values",
          values,
          Forgery.of(
              "record-not-withheld",
              Rule.WELL_FORMED,
              receipt -> receipt.setValues(ReceiptWire.Values.newBuilder().addKeys("t/a"))));
      JsonNode one = spoiled(saved("one-value", "get", "t/a"), Forgery.OF_THE_FILE);
      unchecked("later-version", one.<ObjectNode>deepCopy().put("version", 3).toString());
      unchecked("other-format", one.<ObjectNode>deepCopy().put("format", "other").toString());
      unchecked("not-json", one.toString().substring(0, 100));
      add(
          "bad/" + chain + "-field-twice",
          one.toString().replaceFirst("\\{", "{\"kind\":\"values\","),
          4,
          Rule.WELL_FORMED);
      add(
          "good/" + chain + "-saved-on-windows",
          "\ufeff" + one.toPrettyString().replace("\n", "\r\n"),
          0,
          null);
      Disk.write(out.resolve("documents/3.txt"), "3");
      Disk.write(out.resolve("documents/4.txt"), "4");
      String file = "good/" + chain + "-one-value.json";
      vectors.add(
          new Vector(
              chain + "-of-the-document", file, genesis(), null, "documents/3.txt", 0, null));
      vectors.add(
          new Vector(
              chain + "-of-another-document",
              file,
              genesis(),
              null,
              "documents/4.txt",
              4,
              Rule.FOLLOWS_FROM_EVIDENCE));

      JsonNode then = saved("at-a-time", "get", "t/a", "--at", second);
      bad(
          "at-a-time",
          then,
          Forgery.of(
              "too-early", Rule.ASKED_HEIGHT, receipt -> receipt.setAt(receipt.getAt() - 1)));
      bad(
          "at-a-time",
          then,
          Forgery.of(
              "next-header-missing",
              Rule.PROOF_COMPLETE,
              ReceiptWire.Receipt.Builder::clearOtherHeaders));
      spoiled(saved("listing", "ls", "t"), Forgery.OF_ANY_KIND);
      saved("listing-absent", "ls", "none");
      saved("listing-two-pages", "ls", "m");
      saved("listing-recursive", "ls", "-r", "t", "--from", "b", "--to", "e", "--values");
      JsonNode range =
          saved(
              "listing-reverse", "ls", "m", "--from", "2", "--to", "50", "--reverse", "--limit", 3);
      bad(
          "listing-reverse",
          range,
          Forgery.of(
              "cut-short",
              Rule.PROOF_COMPLETE,
              receipt -> receipt.setPages(0, receipt.getPages(0).toBuilder().clearCursor())));
      bad(
          "listing-reverse",
          range,
          Forgery.of(
              "values-withheld",
              Rule.PROOF_COMPLETE,
              receipt -> receipt.setListing(receipt.getListing().toBuilder().setValues(true))));
      bad(
          "listing-reverse",
          range,
          new Forgery(
              "reordered",
              Rule.FOLLOWS_FROM_EVIDENCE,
              json ->
                  json.withArrayProperty("names").add(json.withArrayProperty("names").remove(0))));
      good(
          "listing-after",
          parse(client.read().receipt(KeyRange.descendantsOf("t").after("t/b").limit(4))));
      spoiled(saved("count", "ls", "m", "--count"), Forgery.OF_ANY_KIND);
      saved("count-of-a-range", "ls", "m", "--count", "--from", "99");
      JsonNode history = spoiled(saved("history", "history", "t/a"), Forgery.OF_ANY_KIND);
      bad(
          "history",
          history,
          new Forgery(
              "change-dropped",
              Rule.FOLLOWS_FROM_EVIDENCE,
              json -> json.withArrayProperty("changes").remove(1)));
      bad(
          "history",
          history,
          Forgery.of(
              "block-skipped", Rule.PROOF_COMPLETE, receipt -> receipt.removeOtherHeaders(0)));
      JsonNode since = saved("history-since", "history", "-r", "t", "--since", second, "--last", 3);
      bad(
          "history-since",
          since,
          Forgery.of(
              "later-start",
              Rule.ASKED_HEIGHT,
              receipt ->
                  receipt.setHistory(
                      receipt.getHistory().toBuilder()
                          .setSince(receipt.getHistory().getSince() + 1))));
      saved(
          "history-of-one-block",
          "history",
          "t/a",
          "--since",
          changes.get(1).height(),
          "--until",
          changes.get(1).height());
      saved("history-of-nothing", "history", "none");
      good(
          "history-after",
          parse(client.read().receipt(ChangeRange.of("t/a").after(changes.get(1)).limit(5))));
    }
  }

  private void writes() throws IOException {
    JsonNode write =
        spoiled(
            saved(
                "write",
                "txn",
                "--if",
                "t/a>=3",
                "--if",
                "t/none absent",
                "--if",
                "t/e!=x y",
                "--then",
                "w/sum=sum(t/a,\"4\")",
                "--then-put",
                ODD_KEY,
                ODD_TEXT,
                "--then",
                "del -r t/b",
                "--then",
                "get(t/c)",
                "--else",
                "del t/a"),
            Forgery.OF_ANY_KIND);
    bad(
        "write",
        write,
        Forgery.of(
            "other-command",
            Rule.ATTACHMENT,
            receipt ->
                receipt.setWrite(
                    receipt.getWrite().toBuilder()
                        .setCommand(TestCluster.command("t/a=9").encode().toByteString()))));
    saved("write-else", "txn", "--if", "t/a<0", "--then", "w/x=1", "--else", "w/x=2");
    saved(
        "write-binary",
        "put",
        "w/binary",
        "--file",
        Files.write(user.file("binary"), Bytes.fromHex("00ff5c0a7f").toArray()));
    saved("write-rejected", "put", "w/x=get(none)");
    user.run("put", "w/once=1", "--request-id", "once").ok();
    saved("write-repeated", "put", "w/once=1", "--request-id", "once");
    saved("write-never", "result", "1-" + "0".repeat(64));
    saved("write-not-yet", "result", "99999999999-" + "0".repeat(64) + ".7");
    String key = user.run("keys", "new", "other", "--raw").ok().out().strip();
    result("grant", "grant", key, "a b");
    result("revoke", "revoke", key, "a b");
    result("admins-add", "admins", "add", key);
    result("admins-remove", "admins", "remove", key);
    result("admins-threshold", "admins", "threshold", 1);
    result(
        "deploy",
        "fn",
        "deploy",
        "stamp",
        Files.write(user.file("stamp.wasm"), TestModule.putting("stamps/1", "paid").toArray()));
    user.run("grant", Hash.of(TestModule.putting("stamps/1", "paid")), "stamps").ok();
    saved("call", "run", "stamp()");
  }

  private void secondRules() throws IOException {
    saved("call-lending", "run", "stamp()", "--lend", "stamps", "--lend", "a b");
    result(
        "grant-call",
        "grant",
        user.run("keys", "list", "other", "--raw").ok().out().strip(),
        "--call",
        "stamp");
    result("remove-function", "fn", "remove", "stamp");
    user.run(
            "fn",
            "deploy",
            "echo",
            Files.write(user.file("echo.wasm"), TestModule.echo(1_000).bytes().toArray()))
        .ok();
    spoiled(saved("job", "job", "run", "echo(t/e)", "--out", "jobs/echo"), Forgery.OF_ANY_KIND);

    user.run(
            "fn",
            "deploy",
            "endless",
            Files.write(
                user.file("endless.wasm"), TestModule.command("loop > br 0 end").bytes().toArray()))
        .ok();
    saved("job-failed", "job", "run", "endless()", "--fuel", 1_000_000);
    String id = result("job-submit", "job", "submit", "endless(\"a\")", "--out", "jobs/a b");
    saved("job-pending", "job", "show", id);
    user.run("job", "cancel", id).ok();
    saved("job-cancelled", "job", "show", id);
  }

  private void answers(TestCluster cluster) throws IOException {
    try (TestGateway gateway = new TestGateway(cluster, "")) {
      JsonNode page = gateway.get("/v1/ls?key=t&limit=2&receipt");
      good("answer-listing", page);
      bad(
          "answer-listing",
          page,
          new Forgery(
              "other-value",
              Rule.FOLLOWS_FROM_EVIDENCE,
              json -> ((ObjectNode) json.at("/items/0")).put("value", "9")));
      bad(
          "answer-listing",
          page,
          new Forgery("next-dropped", Rule.FOLLOWS_FROM_EVIDENCE, json -> json.remove("next")));
      good("answer-history", gateway.get("/v1/history?key=t/a&limit=2&receipt"));
      good("answer-count", gateway.get("/v1/ls?key=t&count&receipt"));
      good(
          "answer-write",
          gateway.expect(
              200, gateway.post("/v1/put?receipt", "{'key':'row','value':{'net':1.50}}")));
      JsonNode value = gateway.get("/v1/get?key=row&field=net&receipt");
      good("answer-value", value);
      bad(
          "answer-value",
          value,
          new Forgery(
              "other-field", Rule.FOLLOWS_FROM_EVIDENCE, json -> json.put("fieldValue", "1.5")));
    }
  }

  private void handover() {
    result(
        "validators-add", "validators", "add", "fifth", Testbed.ENVIRONMENT.newKey().publicKey());
    result("validators-remove", "validators", "remove", "fifth");
    user.run("put", "t/a=4").ok();
    user.run("put", "t/a=5").ok();
    JsonNode after = saved("after-handovers", "history", "t/a");
    bad(
        "after-handovers",
        after,
        Forgery.of("first-missing", Rule.KNOWN_VALIDATORS, receipt -> receipt.removeHandovers(0)));
  }

  private void verdict(TestCluster cluster) throws IOException {
    Instant began = Testbed.now();
    Profile withoutJudge =
        Profile.fresh(GenesisFile.trust(cluster.cluster.genesis()), began)
            .reaching(List.of(cluster.rpc(2)));
    try (ChainClient deceived =
            new ChainClient(user.file("none.json"), withoutJudge, TestCluster.PATIENT);
        ChainWriter writer = deceived.writer(cluster.admin())) {
      ProvedWrite lie = writer.write(TestCluster.command("wrong=234"));
      good(
          "before-the-fault",
          Receipts.ofValues(
              deceived.readAt(lie.height() - 1), List.of(KeyPath.parse("wrong/forged"))));
      good(
          "from-a-faulty-quorum",
          Receipts.ofValues(deceived.readAt(lie.height()), List.of(KeyPath.parse("wrong/forged"))));
    }
    String verdict = "verdicts/faulty-quorum.json";
    Disk.createFolder(out.resolve("verdicts"));
    user.run(
            "judge",
            "export",
            cluster.awaitCase(began, "faulty-quorum", "open").path("id").asText(),
            out.resolve(verdict))
        .ok();
    vectors.add(
        new Vector(
            "verdict-at-a-later-height",
            "good/rules-2-before-the-fault.json",
            genesis(),
            verdict,
            null,
            0,
            null));
    vectors.add(
        new Vector(
            "verdict-at-its-height",
            "good/rules-2-from-a-faulty-quorum.json",
            genesis(),
            verdict,
            null,
            4,
            Rule.NOT_CONVICTED));
    vectors.add(
        new Vector(
            "verdict-on-another-chain",
            "good/rules-1-values.json",
            "genesis/rules-1.json",
            verdict,
            null,
            2,
            null));
    vectors.add(
        new Vector(
            "genesis-of-another-chain",
            "good/rules-1-values.json",
            genesis(),
            null,
            null,
            4,
            Rule.SAME_CHAIN));
  }

  private void shards(TestCluster cluster) {
    user.run("txn", "--then", "a/x=1", "--then", "b/x=2", "--then", "c/x=3").ok();
    Stream.of("a", "b", "c").forEach(directory -> user.run("shards", "move", directory, 1).ok());
    user.run("shards", "move", "b", 2).ok();
    spoiled(
        saved("write", "txn", "--then", "a/y=get(b/x)", "--then", "b/x=4"), Forgery.OF_ANY_KIND);
    saved("carried-call", "run", "sum(a/x,b/x)");
    JsonNode values = spoiled(saved("values", "get", "a/x", "b/x", "b/none"), Forgery.OF_ANY_KIND);
    bad(
        "values",
        values,
        Forgery.of(
            "part-twice", Rule.WELL_FORMED, receipt -> receipt.addOthers(receipt.getOthers(0))));
    saved("listing", "ls", "/", "--limit", 2);
    saved("listing-of-a-directory", "ls", "b", "--values");
    saved("count", "ls", "/", "--count");
    JsonNode history = saved("history", "history", "b/x");
    bad(
        "history",
        history,
        Forgery.of(
            "only-the-old-shard",
            Rule.OWNED,
            receipt -> {
              ReceiptWire.Receipt old = receipt.getOthers(0);
              receipt.clear().mergeFrom(old);
            }));
    try (TreeClient tree = cluster.tree()) {
      // The first shard has no such key, and proves that truly.
      ProvedState first = tree.shards().get(1).read();
      KeyPath key = KeyPath.parse("b/x");
      var receipt =
          ReceiptWire.Receipt.newBuilder()
              .setHeader(first.header().canonical())
              .setValues(ReceiptWire.Values.newBuilder().addKeys("b/x"))
              .addPages(first.proof(Ranges.union(Barriers.of(List.of(KeyAccess.value(key))))))
              .addPages(first.proof(Ranges.ofKeys(List.of(key.key()))));
      bad(
          "values",
          values,
          new Forgery(
              "of-the-wrong-shard",
              Rule.OWNED,
              json -> Forgery.seal(json, Bytes.of(receipt.build()))));
    }
  }

  private void begin(String name, TestCluster cluster) throws IOException {
    chain = name;
    user = cluster.user;
    user.variables.put("QUORATE_TIMEOUT", "60s");
    copy(cluster.cluster.genesis(), genesis());
  }

  /** Keeps the receipt of a command. */
  @CanIgnoreReturnValue
  private JsonNode saved(String name, Object... command) {
    Path file = user.file(name + ".receipt.json");
    assertThat(
            user.run(Stream.concat(Stream.of(command), Stream.of("--receipt", file)).toArray())
                .line("RECEIPT"))
        .isNotEmpty();
    JsonNode receipt = JsonFile.readEvidence(file, "receipt");
    good(name, receipt);
    return receipt;
  }

  /** Keeps the receipt of a write that is looked up by its id, and returns that id. */
  @CanIgnoreReturnValue
  private String result(String name, Object... command) {
    String id = user.run(command).line("ID");
    saved("write-" + name, "result", id);
    return id;
  }

  /** Forges the receipt that was kept last in each of some ways. */
  @CanIgnoreReturnValue
  private JsonNode spoiled(JsonNode receipt, List<Forgery> forgeries) {
    String name = vectors.get(vectors.size() - 1).name().substring(chain.length() + 1);
    forgeries.forEach(forgery -> bad(name, receipt, forgery));
    return receipt;
  }

  private void good(String name, JsonNode receipt) {
    add("good/" + chain + "-" + name, receipt.toPrettyString(), 0, null);
  }

  private void bad(String name, JsonNode good, Forgery forgery) {
    add(
        "bad/" + chain + "-" + name + "-" + forgery.name(),
        forgery.of(good).toString(),
        4,
        forgery.rule());
  }

  private void unchecked(String name, String text) {
    add("bad/" + chain + "-" + name, text, 2, null);
  }

  private void add(String path, String text, int exit, Rule rule) {
    Disk.write(out.resolve(path + ".json"), text + "\n");
    vectors.add(
        new Vector(
            path.substring(path.indexOf('/') + 1),
            path + ".json",
            genesis(),
            null,
            null,
            exit,
            rule));
  }

  private String genesis() {
    return "genesis/" + chain + ".json";
  }

  private void copy(Path file, String name) throws IOException {
    Disk.write(out.resolve(name), Files.readString(file));
  }

  private static JsonNode parse(Receipt receipt) {
    return Json.parse(receipt.toString().getBytes(UTF_8));
  }
}
