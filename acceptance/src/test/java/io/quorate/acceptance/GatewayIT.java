package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.json.Json;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class GatewayIT {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("gateway");
  @AutoClose private static TestGateway gateway;

  @BeforeAll
  static void start() throws IOException {
    gateway = new TestGateway(CLUSTER.up("--nodes", 1), "");
  }

  @Test
  void everyOperationIsServed() {
    JsonNode put =
        gateway.expect(
            200, gateway.post("/v1/put?receipt=true", "{'key':'g/a b','value':'sum(x,y)'}"));
    gateway.expect(412, gateway.post("/v1/put", "{'key':'g/a b','value':'2','ifAbsent':true}"));
    gateway.expect(
        200,
        gateway.post(
            "/v1/txn",
            "{'if':[{'key':'g/n','test':'absent'}],'then':[{'op':'put','key':'g/n','value':'4'},{'op':'put','key':'g/z','valueBase64':'/w=='}]}"));
    assertThat(
            gateway
                .expect(200, gateway.post("/v1/run", "{'call':'factorial(g/n)'}"))
                .at("/results/0/value")
                .asText())
        .isEqualTo("24");
    assertThat(
            gateway
                .expect(409, gateway.post("/v1/run", "{'call':'get(none)'}"))
                .path("code")
                .asInt())
        .isEqualTo(27);

    assertThat(gateway.get("/v1/get?key=g/a%20b").path("value").asText()).isEqualTo("sum(x,y)");
    assertThat(gateway.get("/v1/values?key=g/z&key=none").path("values").toString())
        .contains("\"valueBase64\":\"/w==\"", "\"absent\":true");
    JsonNode page = gateway.get("/v1/ls?key=g&limit=2");
    assertThat(
            gateway.get("/v1/ls?key=g&after=" + page.path("next").asText()).findValuesAsText("key"))
        .containsExactly("g/z");
    assertThat(gateway.get("/v1/result?id=" + put.path("id").asText()).path("height"))
        .isEqualTo(put.path("height"));
    assertThat(
            gateway
                .expect(
                    200,
                    gateway
                        .request("/v1/verify")
                        .POST(HttpRequest.BodyPublishers.ofString(put.toString())))
                .path("proved")
                .valueStream()
                .map(JsonNode::asText))
        .contains("It set \"g/a b\" to \"sum(x,y)\".");
    assertThat(gateway.get("/v1/ics23?key=g/n").path("proof").asText()).isNotEmpty();

    gateway.expect(200, gateway.post("/v1/del", "{'key':'g','recursive':true}"));
    assertThat(gateway.expect(404, gateway.request("/v1/get?key=g/n")).path("proof").asText())
        .hasSize(64);
    assertThat(gateway.get("/v1/history?key=g/n").path("changes")).hasSize(2);
    gateway.expect(
        200,
        gateway
            .post("/v1/import?under=g", "key,value\nq,007\n")
            .header("Content-Type", "text/csv"));
    gateway.expect(
        400, gateway.post("/v1/import?format=csv", "key,value\n").header("Idempotency-Key", "1"));
    assertThat(gateway.get("/v1/export?prefix=g"))
        .hasToString("{\"key\":\"g/q\",\"value\":\"007\"}");
  }

  @Test
  void aNamedSiteMayUseTheRelayAndNothingElse() throws IOException {
    String site = "https://app.example";
    try (TestGateway open = new TestGateway(CLUSTER, "--allow-origin HTTPS://app.example:443/")) {
      for (String method : List.of("OPTIONS", "GET")) {
        var reply =
            open.send(
                    open.request("/v1/relay/header")
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .header("Origin", site)
                        .header("Sec-Fetch-Site", "cross-site"),
                    HttpResponse.BodyHandlers.discarding())
                .join();
        assertThat(reply.statusCode()).isBetween(200, 204);
        assertThat(reply.headers().firstValue("Access-Control-Allow-Origin")).contains(site);
      }
      open.expect(401, open.anonymous("/v1/relay/header").header("Origin", site));
      open.expect(403, open.request("/v1/relay/header").header("Origin", "https://other.example"));
      open.expect(403, open.post("/v1/put", "{'key':'a','value':'1'}").header("Origin", site));
      open.expect(
          400,
          open.post("/v1/relay/envelope", "{'envelope':'" + Bytes.utf8("a=1").base64() + "'}"));
    }
  }

  @Test
  void thoseWhoMayReadCannotSendEnvelopesUnlessTheOperatorSaysSo() throws IOException {
    for (String flags : List.of("--public", "--public --public-writes")) {
      try (TestGateway open = new TestGateway(CLUSTER, flags)) {
        open.expect(200, open.anonymous("/v1/relay/header"));
        open.expect(
            flags.equals("--public") ? 401 : 400,
            open.anonymous("/v1/relay/envelope")
                .POST(HttpRequest.BodyPublishers.ofString("{\"envelope\":\"\"}")));
      }
    }
  }

  @Test
  void aKeysProofLeadsToTheRoot() {
    CLUSTER.write("proved=1");
    JsonNode answer = gateway.expect(200, gateway.request("/v1/proof?key=proved"));
    assertThat(answer.at("/leaf/path").asText()).isEqualTo("proved");
    assertThat(answer.path("steps").findValuesAsText("hash"))
        .endsWith(answer.path("proof").asText());
  }

  @Test
  void aMisspeltRequestIsRefusedAndNotHalfObeyed() {
    assertThat(
            gateway
                .expect(400, gateway.post("/v1/put", "{'key':'typo','value':'1','if_absent':true}"))
                .path("error")
                .asText())
        .contains("no field if_absent", "ifAbsent");
    assertThat(
            gateway.expect(400, gateway.request("/v1/get?key=a&hieght=1")).path("error").asText())
        .contains("hieght");
    gateway.expect(400, gateway.request("/v1/get"));
    assertThat(
            gateway
                .expect(414, gateway.request("/v1/get?key=" + "k".repeat(70_000)))
                .path("error")
                .asText())
        .contains("which is the limit");
    gateway.expect(
        400, gateway.post("/v1/txn", "{'then':[{'op':'del','key':'typo','value':'1'}]}"));
    gateway.expect(404, gateway.request("/v1/get?key=typo"));
  }

  @Test
  void writesNeedTheTokenAndOtherSitesGetNothing() {
    String put = "{'key':'guarded','value':'1'}";
    gateway.expect(
        401, gateway.post("/v1/put", put).setHeader("Authorization", "Bearer " + "0".repeat(48)));

    for (String origin : List.of("http://site.example", "null", "http://127.0.0.1:1")) {
      gateway.expect(403, gateway.post("/v1/put", put).header("Origin", origin));
    }
    gateway.expect(403, gateway.request("/v1/status").header("Sec-Fetch-Site", "cross-site"));
    assertThat(
            CLUSTER
                .user
                .shell("curl -s -H 'Host: site.example' 127.0.0.1:" + gateway.port + "/v1/status")
                .out())
        .contains("--allow-host");
    gateway.expect(
        403, gateway.request("/v1/status").header("Referer", "http://site.example/page"));
    gateway.expect(404, gateway.request("/v1/get?key=guarded"));
  }

  @Test
  void aWatchGoesOnAfterTheLastEventThatItsReaderSaw() {
    long height = CLUSTER.write("w=1", "w=2").height();
    try (Stream<String> lines =
        gateway
            .send(
                gateway.request("/v1/watch?prefix=w").header("Last-Event-ID", height + ".0"),
                HttpResponse.BodyHandlers.ofLines())
            .join()
            .body()) {
      CLUSTER.write("w=3\nevent: forged");
      assertThat(
              lines
                  .filter(line -> line.startsWith("data: "))
                  .limit(2)
                  .map(
                      line -> Json.parse(line.substring(6).getBytes(UTF_8)).path("value").asText()))
          .containsExactly("2", "3\nevent: forged");
    }
  }

  @Test
  void aWatchThatDropsBeforeItsFirstChangeMissesNothing() {
    String start = firstLine(gateway.request("/v1/watch?prefix=quiet"), "id: ");
    CLUSTER.write("quiet=meanwhile");
    assertThat(
            firstLine(
                gateway.request("/v1/watch?prefix=quiet").header("Last-Event-ID", start), "data: "))
        .contains("meanwhile");
  }

  private static String firstLine(HttpRequest.Builder request, String field) {
    try (Stream<String> lines =
        gateway.send(request, HttpResponse.BodyHandlers.ofLines()).join().body()) {
      return lines
          .filter(line -> line.startsWith(field))
          .findFirst()
          .orElseThrow()
          .substring(field.length());
    }
  }

  @Test
  void aReplyThatTheGatewayLosesEndsInOneEffect() throws IOException {
    CLUSTER.write("once=0");
    try (LyingNode node = new LyingNode(CLUSTER.rpc(1));
        TestGateway doomed = new TestGateway(CLUSTER, "--node " + node.address())) {
      node.lie = LyingNode.editing("broadcast_tx_sync", result -> node.lie = call -> Json.object());
      var lost =
          doomed.send(
              doomed
                  .post("/v1/run", "{'call':'increment(once)'}")
                  .header("Idempotency-Key", "order 17"),
              HttpResponse.BodyHandlers.discarding());
      User.patiently()
          .until(() -> gateway.get("/v1/get?key=once").path("value").asText().equals("1"));
      assertThat(lost).isNotDone();
    }
    JsonNode again =
        gateway.expect(
            200,
            gateway
                .post("/v1/run", "{'call':'increment(once)'}")
                .header("Idempotency-Key", "order 17"));
    assertThat(again.at("/results/0/value").asText() + " " + again.path("repeated"))
        .isEqualTo("0 true");
    assertThat(gateway.get("/v1/get?key=once").path("value").asText()).isEqualTo("1");
    gateway.expect(
        409, gateway.post("/v1/run", "{'call':'get(once)'}").header("Idempotency-Key", "order 17"));
  }

  /** Python is not among the build's prerequisites. */
  @Test
  @Tag("tools")
  void thePythonExampleRuns() {
    assertThat(
            CLUSTER
                .user
                .shell(
                    "QUORATE_TOKEN="
                        + gateway.token
                        + " python3 examples/python/counter.py http://127.0.0.1:"
                        + gateway.port)
                .ok()
                .out())
        .isEqualTo("count: 1\nwatched: python/count = 1\n");
  }
}
