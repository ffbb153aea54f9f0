package io.quorate.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.monitor.MonitorSettings;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.proxy.runtime.Deadline;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Answers the engine's light client while it syncs, on loopback. That client skips validator sets
 * on the word of a third, and knows no profile's CA; so it gets only headers that ours has
 * verified.
 */
final class SyncRelay implements AutoCloseable {
  /** The engine gives up on a call after five seconds. */
  private static final Duration TIMEOUT = Duration.ofSeconds(4);

  private static final int REQUEST_BYTES = 10_000;

  private final NodePool peers;
  private final LightClient light;
  private final JsonNode parameters;
  private final HttpServer http;

  SyncRelay(int port, Path genesis, MonitorSettings settings) throws IOException {
    peers = new NodePool(settings.peers(), TIMEOUT, settings.credentials(), Environment.SYSTEM);
    light = LightClient.from(settings.trust());
    parameters = GenesisFile.json(genesis).path("consensus_params");
    http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    http.createContext("/", this::answer);
    http.start();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      ObjectNode reply = Json.object().put("jsonrpc", "2.0");
      try {
        JsonNode request = Json.parse(exchange.getRequestBody().readNBytes(REQUEST_BYTES));
        reply.set("id", request.path("id"));
        ObjectNode asked = Json.object();
        request
            .path("params")
            .propertyStream()
            .forEach(field -> asked.set(field.getKey(), field.getValue()));
        reply.set("result", result(request.path("method").asText(), asked));
      } catch (QuorateException | InputException e) {
        // On any other wording the engine would drop this server for good.
        reply
            .putObject("error")
            .put("code", -32603)
            .put("message", "Internal error")
            .put("data", "height 0 is not available: " + e.getMessage());
      }
      byte[] body = reply.toString().getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private JsonNode result(String method, ObjectNode asked) {
    return switch (method) {
      case "consensus_params" -> parameters(Json.number(asked, "height"));
      case "validators" -> validators(asked);
      case "commit" ->
          peers.ask(
              node -> {
                JsonNode result = node.call(method, asked);
                long height =
                    light
                        .authenticate(node, EngineJson.signedHeader(result.path("signed_header")))
                        .height();
                if (asked.hasNonNull("height") && height != Json.number(asked, "height")) {
                  throw new VerificationException(
                      Rule.WELL_FORMED, "It gave header %d, which was not asked for.", height);
                }
                return result;
              });
      default -> throw new InputException("This port serves state sync only.");
    };
  }

  /** No block changes them, but for the version of the rules, which every header bears. */
  private JsonNode parameters(long height) {
    ObjectNode then = parameters.deepCopy();
    then.withObjectProperty("version")
        .put(
            "app",
            Long.toString(
                peers.ask(node -> light.at(node, height)).header().getVersion().getApp()));
    return Json.object().put("block_height", Long.toString(height)).set("consensus_params", then);
  }

  /**
   * No header signs whose turn it is to propose. So of the pages that name the right validators,
   * that of the most peers is taken.
   */
  private JsonNode validators(ObjectNode asked) {
    List<ValidatorSet.Member> all =
        peers.ask(node -> light.at(node, Json.number(asked, "height"))).validators().members();
    long size = Json.number(asked, "per_page");
    List<ValidatorSet.Member> expected =
        all.stream().skip(size * (Json.number(asked, "page") - 1)).limit(size).toList();
    Deadline deadline = Environment.SYSTEM.deadline(TIMEOUT.dividedBy(4));
    List<CompletableFuture<List<JsonNode>>> replies =
        peers.addresses().stream()
            .map(
                peer ->
                    CompletableFuture.supplyAsync(
                            () -> peers.rpc(peer, deadline).call("validators", asked),
                            Environment.SYSTEM.scheduler())
                        .thenApply(
                            page ->
                                Json.number(page, "total") == all.size()
                                        && Json.list(
                                                page,
                                                "validators",
                                                one -> EngineJson.validator(one, "voting_power"))
                                            .equals(expected)
                                    ? List.of(page)
                                    : List.<JsonNode>of())
                        .exceptionally(silent -> List.of()))
            .toList();
    List<JsonNode> pages = replies.stream().flatMap(reply -> reply.join().stream()).toList();
    return pages.stream()
        .max(Comparator.comparingInt(page -> Collections.frequency(pages, page)))
        .orElseThrow(() -> new UnreachableException("No peer gave the validators of that height."));
  }

  @Override
  public void close() {
    http.stop(0);
    peers.close();
  }
}
