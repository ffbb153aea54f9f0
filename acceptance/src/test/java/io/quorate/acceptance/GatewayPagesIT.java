package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.Receipt;
import io.quorate.client.VerificationFailedException;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class GatewayPagesIT {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("gateway-pages");
  @AutoClose private static TestGateway gateway;
  private static final String TABLE =
      IntStream.range(1_000, 2_002)
          .mapToObj(i -> "S" + i + ",a note that is long in JSON\n")
          .collect(joining("", "Id,Note\n", ""));

  @BeforeAll
  static void start() throws IOException {
    gateway = new TestGateway(CLUSTER.up("--nodes", 1), "");
    gateway.expect(200, gateway.post("/v1/import?keyColumn=Id&under=t", TABLE));
  }

  @Test
  void aListingHasEveryValueAndGoesOnAfterANameOrAKey() {
    JsonNode page = gateway.get("/v1/ls?key=t&from=S15&to=S16&reverse=true&limit=2&receipt=true");

    assertThat(page.path("items").findValuesAsText("key")).containsExactly("t/S1599", "t/S1598");
    assertThat(page.at("/items/0/value").asText())
        .isEqualTo("{\"Id\":\"S1599\",\"Note\":\"a note that is long in JSON\"}");
    assertThat(page.at("/receipt/names")).hasSize(2);
    assertCheckedWhole(page, answer -> answer.withArrayProperty("items").remove(0));
    assertCheckedWhole(page, answer -> ((ObjectNode) answer.at("/items/0")).put("value", "{}"));
    assertCheckedWhole(page, answer -> answer.remove("next"));
    for (String after : List.of("t/S1598", "S1598")) {
      assertThat(
              gateway
                  .get("/v1/ls?key=t&reverse&limit=1&values=false&after=" + after)
                  .path("items")
                  .toString())
          .isEqualTo("[{\"key\":\"t/S1597\"}]");
    }
    assertThat(
            gateway
                .expect(400, gateway.request("/v1/ls?key=t&after=other/S1"))
                .path("error")
                .asText())
        .contains("is not a child of t");
    assertThat(gateway.get("/v1/ls?key=t&from=S2&limit=2").has("next")).isFalse();
    JsonNode counted = gateway.get("/v1/ls?key=t&count&receipt");
    assertThat(counted.path("count").asInt()).isEqualTo(1_002);
    assertCheckedWhole(counted, answer -> answer.put("count", 1_001));
    assertThat(
            gateway
                .send(
                    gateway.request("/v1/export?prefix=t&table"),
                    HttpResponse.BodyHandlers.ofString())
                .join()
                .body())
        .isEqualTo(TABLE);
  }

  @Test
  void pagesOfAHistoryAndOfADiffKeepTheirLimitAndMissNothing() {
    JsonNode page = gateway.get("/v1/history?key=t&recursive&limit=20&receipt");

    assertThat(page.path("changes")).hasSize(20);
    assertCheckedWhole(page, answer -> answer.withArrayProperty("changes").remove(3));
    assertCheckedWhole(
        gateway.get("/v1/history?key=t/S1000&limit=1&receipt"),
        answer -> answer.put("next", "0:1:0"));
    assertCheckedWhole(
        gateway.get(
            "/v1/history?key=t&recursive&limit=5&receipt&after=" + page.path("next").asText()),
        answer -> ((ObjectNode) answer.at("/changes/0")).put("signer", "another"));
    assertThat(allKeys("/v1/history?key=t&recursive&limit=300", "changes"))
        .hasSize(1_002)
        .doesNotHaveDuplicates();
    assertThat(allKeys("/v1/diff?prefix=t&from=0&limit=300", "differences"))
        .hasSize(1_002)
        .doesNotHaveDuplicates()
        .isSorted();
  }

  @Test
  void anObjectIsStoredWithItsNumbersAsTheyAreWritten() {
    gateway.expect(
        200,
        gateway.post(
            "/v1/put", "{'key':'o','value':{'net': 1.50, 'big': 12345678901234567890.1e2}}"));
    JsonNode first = gateway.get("/v1/history?key=o").at("/changes/0");
    gateway.expect(
        200,
        gateway.post(
            "/v1/put",
            "{'key':'o','value':[],'ifValue':{'net':1.50,'big':12345678901234567890.1e2}}"));

    JsonNode then =
        gateway.get("/v1/get?key=o&field=net&receipt&at=" + first.path("time").asText());

    assertThat(then.path("value").asText())
        .isEqualTo("{\"net\":1.50,\"big\":12345678901234567890.1e2}");
    assertThat(then.path("fieldValue").asText()).isEqualTo("1.50");
    assertCheckedWhole(then, answer -> answer.put("fieldValue", "15.0"));
    gateway.expect(404, gateway.request("/v1/get?key=o&field=net"));
    assertThat(
            gateway
                .expect(400, gateway.request("/v1/get?key=o&at=2026-06-30T12:00+02:00"))
                .path("error")
                .asText())
        .contains("%2B");
  }

  private static List<String> allKeys(String path, String field) {
    List<String> keys = new ArrayList<>();
    String after = "";
    do {
      JsonNode page = gateway.get(path + "&after=" + after);
      assertThat(page.path(field).size()).isLessThanOrEqualTo(300);
      keys.addAll(page.path(field).findValuesAsText("key"));
      after = page.path("next").asText();
    } while (!after.isEmpty());
    return keys;
  }

  /** The answer verifies with its receipt, and no longer does once it is edited. */
  private static void assertCheckedWhole(JsonNode answer, Consumer<ObjectNode> edit) {
    Receipt.parse(answer.toString()).verify(CLUSTER.cluster.genesis());
    ObjectNode edited = answer.deepCopy();
    edit.accept(edited);
    assertThatExceptionOfType(VerificationFailedException.class)
        .isThrownBy(() -> Receipt.parse(edited.toString()).verify(CLUSTER.cluster.genesis()));
  }
}
