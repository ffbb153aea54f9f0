package io.quorate.simulation.world;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.judge.JudgeApi;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.rpc.Transport;
import io.quorate.simulation.network.Server;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Judge's API on the simulated network. Replies pass through text, as they do over HTTP. */
record JudgeRoutes(JudgeApi api) implements Server {
  private static final Pattern CASE = Pattern.compile("v1/cases/([^/]+)(/verdict)?");

  @Override
  public Transport.Reply call(String path, Map<String, String> query, @Nullable Bytes body) {
    try {
      return new Transport.Reply(
          200, Json.parse(answer(path, query, body).toString().getBytes(UTF_8)));
    } catch (RuntimeException e) {
      return new Transport.Reply(
          JudgeApi.statusOf(e).orElseThrow(() -> e), Json.object().put("error", e.getMessage()));
    }
  }

  private JsonNode answer(String path, Map<String, String> query, @Nullable Bytes body) {
    Matcher one = CASE.matcher(path);
    if (one.matches()) {
      return one.group(2) == null ? api.show(one.group(1)) : api.verdict(one.group(1)).toJson();
    }
    return switch (path) {
      case "v1/reports" -> api.report(requireNonNull(body));
      case "v1/suspicions" -> body == null ? api.suspicions() : api.suspect(body);
      case "v1/release" -> api.release();
      case "v1/cases" -> api.cases(query::get);
      default -> throw new InputException("There is no route %s.", path);
    };
  }
}
