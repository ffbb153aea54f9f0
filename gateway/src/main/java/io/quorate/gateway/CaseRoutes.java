package io.quorate.gateway;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HttpResponseException;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.state.HeldValue;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.judge.JudgeClient;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The routes that show the Judge's cases. */
final class CaseRoutes {
  private CaseRoutes() {}

  /** It lists those of other chains too, since the chains from before a recovery are among them. */
  static void list(Exchange request) {
    Set<String> served = request.connection().roots().stream().map(Trust::chainId).collect(toSet());
    try (JudgeClient judge = judge(request)) {
      ObjectNode answer = Json.object();
      judge.cases(Map.of()).stream()
          .filter(JsonNode::isObject)
          .map(
              found ->
                  ((ObjectNode) found)
                      .put("current", served.contains(found.path("chain").asText())))
          .forEach(answer.putArray("cases")::add);
      request.reply(answer);
    }
  }

  static void show(Exchange request) {
    try (JudgeClient judge = judge(request)) {
      JsonNode found = judge.show(request.text("id"));
      Optional<Trust> trust = request.connection().trustOf(found.path("chain").asText());
      ObjectNode answer =
          Json.object()
              .put("verified", trust.isPresent())
              .put("status", found.path("status").asText());
      request.reply(
          trust.isPresent()
              ? verified(answer, judge.verdict(found).verify(trust.get()))
              : answer.put("finding", found.path("finding").asText()).set("verdict", found));
    }
  }

  static void verdict(Exchange request) {
    try (JudgeClient judge = judge(request)) {
      request.reply(judge.verdict(judge.show(request.text("id"))).toJson());
    }
  }

  private static ObjectNode verified(ObjectNode answer, Verdict verdict) {
    answer.put("finding", verdict.kind().finding()).set("verdict", verdict.summary());
    ObjectNode signers = answer.putObject("signers");
    verdict.convicted().forEach(key -> signers.put(key.toString(), verdict.nameOf(key)));
    ArrayNode differences = answer.putArray("differences");
    for (Verdict.DifferingKey key : verdict.differingKeys()) {
      ObjectNode row = differences.addObject().put("key", key.key().toString());
      side(row.putObject("right"), key.right());
      side(row.putObject("wrong"), key.wrong());
    }
    return answer;
  }

  /** Evidence holds a long value only by its hash. */
  private static void side(ObjectNode json, Optional<HeldValue> value) {
    if (value.isEmpty()) {
      json.put("absent", true);
    } else if (value.get().isLong()) {
      json.put("size", value.get().size()).put("hash", value.get().hash().toString());
    } else {
      Json.putValue(json.put("size", value.get().size()), "value", value.get().held());
    }
  }

  private static JudgeClient judge(Exchange request) {
    ChainClient chain = request.client().main();
    return chain.connect(
        chain
            .judge()
            .orElseThrow(
                () ->
                    new HttpResponseException(
                        404, "The gateway knows no Judge. Start it with --judge URL.")));
  }
}
