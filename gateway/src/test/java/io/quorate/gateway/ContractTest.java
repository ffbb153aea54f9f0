package io.quorate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ContractTest {
  private final JsonNode spec = Json.parse(Contract.resource("openapi.json"));

  @Test
  void theFileListsExactlyTheRoutes() {
    assertThat(
            spec.path("paths")
                .propertyStream()
                .flatMap(
                    path ->
                        path.getValue()
                            .propertyStream()
                            .map(
                                method ->
                                    method.getKey().toUpperCase(Locale.ROOT)
                                        + " "
                                        + path.getKey())))
        .containsExactlyInAnyOrderElementsOf(
            Gateway.routes(
                    new GatewaySettings(
                        NodeAddress.loopback(1),
                        List.of(),
                        List.of(),
                        true,
                        "token",
                        GatewaySettings.Readers.NOBODY,
                        false,
                        Path.of("unused")))
                .keySet());
  }

  @Test
  void everyPostThatUsesTheGatewaysKeyNeedsTheToken() {
    assertThat(
            spec.path("paths")
                .propertyStream()
                .filter(
                    path ->
                        path.getValue().has("post")
                            && !path.getValue().path("post").has("security"))
                .map(Map.Entry::getKey))
        .containsExactlyInAnyOrder(
            "/v1/verify", "/v1/login", "/v1/relay/newest", "/v1/relay/page", "/v1/relay/envelope");
  }

  @Test
  void everyReferenceLeadsSomewhere() {
    assertThat(spec.findValuesAsText("$ref"))
        .isNotEmpty()
        .noneMatch(reference -> spec.at(reference.substring(1)).isMissingNode());
  }
}
