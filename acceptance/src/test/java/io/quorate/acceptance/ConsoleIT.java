package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.quorate.client.Change;
import io.quorate.client.Quorate;
import io.quorate.client.Txn;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Language;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.profile.GenesisFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.WindowType;

/** The console on a sound cluster, in headless Chromium. */
@Tag("tools")
class ConsoleIT {
  private static final String MARKUP = "<img src><script>alert(1)";

  @AutoClose private static final TestCluster CLUSTER = new TestCluster("console");
  private static final User USER = CLUSTER.user;
  @AutoClose private static TestGateway gateway;
  @AutoClose private static Quorate client;
  @AutoClose private final Browser browser = new Browser(USER);

  @BeforeAll
  static void start() throws IOException {
    CLUSTER
        .up("--nodes", 1)
        .write(
            "accounts/north=1200",
            "accounts/south=850",
            "accounts/escrow/deal-7=90",
            "notes/" + MARKUP + "=" + MARKUP);
    gateway = new TestGateway(CLUSTER, "");
    client = CLUSTER.client().connect();
  }

  @Test
  void theLinkWorksOnceAndThenTheTokenIsAskedFor() {
    browser.driver.get(gateway.console);
    browser.awaitText("#children", "accounts");
    assertThat(browser.driver.getCurrentUrl()).endsWith("#tree");

    browser.driver.switchTo().newWindow(WindowType.TAB).get(gateway.console);
    browser.type("#token", "not the token\n");
    browser.awaitText("#wrong-token", "did not accept");
    browser.click("#unlock button:not(.primary)");
    browser.click("#give-token");
    browser.type("#token", gateway.token + "\n");
    browser.awaitText("#children", "accounts");
    assertThat(browser.text("#alerts")).isEmpty();
    browser.click("#genesis");
    assertThat(browser.text(".fingerprint").replace(" ", ""))
        .isEqualTo(USER.run("status").ok().line("FINGERPRINT"))
        .isEqualTo(GenesisFile.fingerprint(CLUSTER.cluster.genesis()).toString());

    browser.choose("#genesis-file", Vector.FOLDER.resolve("genesis/rules-2.json"));
    browser.awaitText("body", "serves another chain", "Nothing can be verified");
    assertThat(
            (List<?>)
                browser.script(
                    "return performance.getEntriesByType('resource').map(entry => new"
                        + " URL(entry.name).host)"))
        .isNotEmpty()
        .allMatch(("127.0.0.1:" + gateway.port)::equals);
    // To the browser, localhost is another site than 127.0.0.1.
    browser.driver.get("http://localhost:" + CLUSTER.rpc(1).port() + "/health");
    browser.script(
        "location = arguments[0]", "http://127.0.0.1:" + gateway.port + "/v1/get?key=accounts");
    browser.awaitText("body", "another site's page");
  }

  @Test
  void aGatewayThatAltersAValueOrReplaysAReceiptIsCaught() throws IOException {
    HttpServer liar =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    AtomicBoolean lying = new AtomicBoolean();
    AtomicReference<byte[]> firstPut = new AtomicReference<>();
    liar.createContext(
        "/",
        exchange -> {
          var reply =
              gateway
                  .send(
                      gateway
                          .request(exchange.getRequestURI().toString())
                          .method(
                              exchange.getRequestMethod(),
                              HttpRequest.BodyPublishers.ofByteArray(
                                  exchange.getRequestBody().readAllBytes())),
                      HttpResponse.BodyHandlers.ofByteArray())
                  .join();
          byte[] body = reply.body();
          if (exchange.getRequestURI().getPath().endsWith("/put")) {
            firstPut.compareAndSet(null, body);
            body = firstPut.get();
          }
          if (lying.get() && exchange.getRequestURI().getPath().endsWith("/relay/page")) {
            String proof = new String(Json.base64(Json.parse(body), "proof").toArray(), ISO_8859_1);
            body =
                Json.object()
                    .put("proof", proof.replace("1200", "9200").getBytes(ISO_8859_1))
                    .toString()
                    .getBytes(UTF_8);
          }
          exchange
              .getResponseHeaders()
              .put("Content-Type", reply.headers().allValues("Content-Type"));
          exchange.sendResponseHeaders(reply.statusCode(), body.length);
          try (exchange) {
            exchange.getResponseBody().write(body);
          }
        });
    liar.start();
    try {
      browser.driver.get(
          "http://127.0.0.1:" + liar.getAddress().getPort() + "/#tree?key=accounts/north");
      awaitValue("1200");
      for (String notice : List.of("Verified: written", "a write from before yours")) {
        browser.click("#save");
        browser.awaitText("#notice", notice);
        awaitValue("1200");
      }
      lying.set(true);
      browser.click("#refresh");

      browser.awaitText("main", "The gateway's answer is false", "Do not rely on this gateway");
      assertThat(browser.text("body")).doesNotContain("9200", "verified");
      assertThat(browser.count("#value")).isZero();
    } finally {
      liar.stop(0);
    }
  }

  @Test
  void aUserBrowsesRangesAndDates() {
    for (int batch = 0; batch < 5; batch++) {
      CLUSTER.write(
          IntStream.range(1_000 * batch, 1_000 * batch + 1_000)
              .mapToObj(i -> "many/k" + (10_000 + i) + "=" + i)
              .toArray(String[]::new));
    }
    Change old = client.read().history("many/k14999", 1).changes().get(0);
    open("notes");
    browser.awaitText("#children", MARKUP + " " + MARKUP);
    assertThat(browser.count("main img")).isZero();

    browser.type("#go-to", "many\n");
    browser.click("#more-keys");
    browser.awaitText("#children", "k10000 0", "k10199 199");
    assertThat(browser.count("#children tr")).isEqualTo(200);
    browser.click("#more-changes");
    browser.await(() -> assertThat(browser.count("#history tbody tr")).isEqualTo(58));
    browser.click("#reverse");
    browser.type("#from", "k14997\n");
    browser.await(
        () ->
            assertThat(browser.text("#children")).isEqualTo("k14999 4999 k14998 4998 k14997 4997"));
    browser.shoot("tree");

    // The field has whole seconds.
    User.patiently().until(() -> Instant.now().isAfter(old.time().plusSeconds(2)));
    client.put("many/k14999", "newer");
    browser.follow("k14999");
    awaitValue("newer");
    browser.script(
        "const date = new Date(arguments[0]); at.value = new Date(date - 60000 *"
            + " date.getTimezoneOffset()).toISOString().slice(0, 19)",
        old.time().toString());
    browser.click("#show-date");
    awaitValue("4999");
    assertThat(browser.count("#save")).isZero();
    browser.click("#refresh");
    awaitValue("newer");
    browser.find("#refresh").sendKeys("\n");
    awaitValue("newer");
    browser.await(
        () -> assertThat(browser.script("return document.activeElement.id")).isEqualTo("refresh"));
  }

  @Test
  void editsKeepDraftsAndLineEndsAndFilesComeAndGo() throws IOException {
    client.put("docs/letter", "one\r\ntwo");
    open("docs/letter");
    awaitValue("one\ntwo");
    browser.find("#value").sendKeys("\nthree");
    browser.follow("docs");
    browser.type("#new-name", "list");
    browser.type("#new-value", "a\nb");
    browser.click("#add");
    browser.awaitText("#notice", "Verified: written");
    browser.follow("letter");
    browser.awaitText("#draft", "not saved");
    browser.shoot("draft");
    browser.click("#save");
    browser.awaitText("#history", "three");
    assertThat(client.read().getAll(List.of("docs/letter", "docs/list")))
        .containsExactly(
            Optional.of(Bytes.utf8("one\r\ntwo\r\nthree")), Optional.of(Bytes.utf8("a\nb")));

    Path binary = Files.write(USER.file("binary"), new byte[] {0, -1, 13});
    browser.choose("#upload", binary);
    browser.awaitText("main", "It is not text");
    browser.click("#download");
    assertThat(browser.downloaded("letter")).hasSameBinaryContentAs(binary);
  }

  @Test
  void aPageThatIsOutOfDateDestroysNothingAndBlamesNobodyWrongly() {
    client.write(Txn.create().put("old", "own").put("old/a", "1"));
    open("old");
    for (String button : List.of("#delete", "#delete-tree")) {
      browser.awaitText("#children", "a 1");
      long height = client.put(button.equals("#delete") ? "old" : "old/unseen", "newer").height();
      browser.confirm(button);
      browser.awaitText(
          "#notice",
          "was written at height " + height + ", with the key that this console signs with",
          "Nothing was deleted");
      awaitValue("newer");
    }
    assertThat(client.read().list("old")).containsExactly("a", "unseen");

    browser.type("#value", "mine");
    client.put("old", "mine");
    browser.click("#save");
    browser.awaitText("#notice", "Verified: written");
    browser.awaitText("#history", "mine");
    client.write(Txn.create().delete("old"));
    browser.confirm("#delete");
    browser.awaitText("#notice", "was deleted at height", "Nothing was deleted");
    browser.awaitText("#history", "deleted");

    browser.confirm("#delete-tree");
    browser.awaitText("#notice", "Verified: nothing is left");
    browser.awaitText("#history", "old/unseen deleted", "old/a deleted");
    browser.awaitText("#proof", "has no leaf");
  }

  @Test
  void receiptsAreCheckedWholeAndWithoutTheGateway() throws IOException {
    String text = "long ".repeat(100) + "end";
    client.write(Txn.create().put("deals/1", text).put("deals/2", "short"));
    try (TestGateway own = new TestGateway(CLUSTER, "--public")) {
      browser.driver.get("http://127.0.0.1:" + own.port + "/verify.html");
      browser.awaitText("#outcome", "Choose a receipt");
      browser.driver.get("http://127.0.0.1:" + own.port + "/");
      for (String key : List.of("deals/1", "deals/2")) {
        browser.type("#go-to", key + "\n");
        awaitValue(client.get(key).orElseThrow().text());
        browser.click("#value-receipt");
        browser.downloaded("receipt-" + key.replace('/', '-'));
      }
    }
    browser.awaitText("#alerts", "does not answer", "'quorate serve'");
    browser.follow("Receipts");
    Path first = browser.downloaded("receipt-deals-1");
    browser.script(
        "const files = new DataTransfer(); arguments[0].forEach((text, i) => files.items.add(new"
            + " File([text], i + '.json'))); document.querySelector('.drop').dispatchEvent(new"
            + " DragEvent('drop', {dataTransfer: files}))",
        List.of(Files.readString(first), Files.readString(first).replace("end\"", "and\""), "a,b"));
    browser.awaitText(
        "#outcome",
        "0.json verified",
        text,
        "1.json refused",
        "Do not rely on it",
        "2.json cannot be checked");
    assertThat(browser.text("#outcome")).doesNotContain("token", "JSON.parse", "position");
    browser.choose("#receipt", browser.downloaded("receipt-deals-2"));
    browser.awaitText("#outcome", "\"short\"", "0.json");
    browser.shoot("receipts");
  }

  @Test
  void aFunctionIsDeployedRunAndFollowedToItsReceipt() throws IOException {
    open("/");
    browser.follow("Jobs");
    browser.choose(
        "#module", Files.write(USER.file("echo.wasm"), TestModule.echo(1_000).bytes().toArray()));
    browser.click("#deploy");
    browser.awaitText("#functions", "echo");
    browser.type("#call", "echo(accounts/south)");
    browser.click("#run");
    browser.awaitText("#notice", "gave 850");
    browser.type("#out", "results/echo\n");
    browser.awaitText("#job", "done", "results/echo", "850");
    browser.awaitText("#jobs", "echo(accounts/south) done");
    browser.click("#job-receipt");

    assertThat(USER.run("verify", browser.downloaded("receipt-echo")).ok().out())
        .contains("gave \"850\"");
    browser.shoot("jobs");
  }

  @Test
  void everyRowOfEveryBlockCanBeReachedAndHasItsOwnOutcome() {
    long crowded;
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      Command refused =
          new Command(
              List.of(new Guard(KeyPath.parse("accounts/north"), Guard.Test.ABSENT, Bytes.EMPTY)),
              List.of(Language.statement("rows/refused=1")),
              List.of(),
              0);
      crowded =
          Testbed.join(
                  writer
                      .send(
                          Stream.concat(
                                  Stream.of(TestCluster.command("rows/bad=get(none)"), refused),
                                  IntStream.range(0, 30)
                                      .mapToObj(i -> TestCluster.command("rows/" + i + "=1")))
                              .map(command -> command.withFuel(100_000))
                              .toList())
                      .outcome(0))
              .height();
    }
    IntStream.range(0, 10).forEach(i -> client.put("later/" + i, "1"));
    open("/");
    browser.follow("Chain");
    browser.awaitText("#nodes", "node1 well");
    browser.follow("Earlier blocks");
    browser.click("#more-" + crowded);

    browser.awaitText("#blocks", "Block " + crowded, "rows/29");
    assertThat(
            browser
                .text("#blocks")
                .replace(" " + CLUSTER.admin().publicKey().toString().substring(0, 12), ""))
        .contains(
            "rows/bad=get(none) failed (ABSENT)",
            "rows/refused=\"1\" condition not met",
            "rows/0=\"1\" ok",
            "rows/29=\"1\" ok");
    browser.follow("Newest blocks");
    browser.awaitText("#blocks", "later/9");
    String link = browser.find("#blocks a").getText();
    browser.script("document.querySelector('#blocks a').focus()");
    client.put("later/more", "1");
    browser.awaitText("#blocks", "later/more");
    assertThat(browser.script("return document.activeElement.textContent")).isEqualTo(link);
  }

  private void open(String key) {
    browser.driver.get("http://127.0.0.1:" + gateway.port + "/#token=" + gateway.token);
    browser.type("#go-to", key + "\n");
  }

  private void awaitValue(String value) {
    browser.await(
        () -> assertThat(browser.find("#value").getDomProperty("value")).isEqualTo(value));
  }
}
