package io.quorate.proxy.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.NodePool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Replies that a local cluster does not give. */
class HttpTransportIT {
  private HttpServer server;
  private NodePool nodes;
  private int status = 200;

  @AfterEach
  void stop() {
    nodes.close();
    server.stop(0);
  }

  @Test
  void aValidatorSetComesInPages() throws IOException {
    List<ValidatorSet.Member> members =
        IntStream.range(0, 230)
            .mapToObj(
                i ->
                    new ValidatorSet.Member(
                        new PublicKey(Hash.of(Bytes.utf8("key" + i)).bytes()), 1 + i % 7))
            .toList();
    serve(
        request -> {
          ObjectNode reply = Json.object();
          ArrayNode page = reply.putObject("result").put("total", "230").putArray("validators");
          members.stream()
              .skip(100 * (Json.number(request.path("params"), "page") - 1))
              .limit(100)
              .forEach(
                  member ->
                      page.add(
                          EngineJson.identity(member.key()).put("voting_power", member.power())));
          return reply.toString();
        });
    assertThat(nodes.<Hash>ask(node -> node.validators(1).hash()))
        .isEqualTo(new ValidatorSet(members).hash());
  }

  @Test
  void anotherServiceOnThePortIsNamed() throws IOException {
    serve(request -> "<html>");
    assertThatExceptionOfType(UnreachableException.class)
        .isThrownBy(() -> nodes.ask(EngineRpc::newestHeader))
        .withMessageContaining("Is that a node's RPC port?");
  }

  @Test
  void aReverseProxyWithoutItsServerIsNamed() throws IOException {
    status = 502;
    serve(request -> "<html>");
    assertThatExceptionOfType(UnreachableException.class)
        .isThrownBy(() -> nodes.ask(EngineRpc::newestHeader))
        .withMessageContaining("Is the server behind that running?");
  }

  @Test
  void aReplyPastTheLimitIsRefused() throws IOException {
    serve(request -> " ".repeat(Limits.REPLY_BYTES + 1));
    assertThatExceptionOfType(UnreachableException.class)
        .isThrownBy(() -> nodes.ask(EngineRpc::newestHeader))
        .withMessageContaining("which is the limit");
  }

  @Test
  void aNodesWordsCannotForgeALine() throws IOException {
    serve(request -> "{\"error\":{\"data\":\"no\\nOK\"}}");
    assertThatExceptionOfType(UnreachableException.class)
        .isThrownBy(() -> nodes.ask(EngineRpc::newestHeader))
        .withMessageEndingWith("\"no\\nOK\"");
  }

  @Test
  void aHeaderThatCannotBeParsedIsTheNodesFailure() throws IOException {
    status = 503;
    serve(request -> "{}");
    assertThatExceptionOfType(UnreachableException.class)
        .isThrownBy(() -> nodes.ask(EngineRpc::newestHeader))
        .withMessageContaining("99999999999");
  }

  private void serve(Function<JsonNode, String> answer) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] reply =
                answer.apply(Json.parse(exchange.getRequestBody().readAllBytes())).getBytes(UTF_8);
            exchange.getResponseHeaders().add("Retry-After", "99999999999");
            exchange.sendResponseHeaders(status, reply.length);
            exchange.getResponseBody().write(reply);
          }
        });
    server.start();
    nodes =
        new NodePool(
            List.of(NodeAddress.loopback(server.getAddress().getPort())),
            Duration.ofSeconds(60),
            RpcCredentials.NONE,
            Environment.SYSTEM);
  }
}
