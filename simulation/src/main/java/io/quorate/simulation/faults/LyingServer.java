package io.quorate.simulation.faults;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ReadIndex;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.simulation.engine.Commits;
import io.quorate.simulation.engine.RpcJson;
import io.quorate.simulation.network.Server;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Stands before a node's RPC, and tells one lie. */
public final class LyingServer {
  private final Lie lie;
  private final SigningKey key;
  private final RandomGenerator random;
  private @Nullable JsonNode oldHeader;
  private @Nullable JsonNode oldIndexes;

  public LyingServer(Lie lie, SigningKey key, RandomGenerator random) {
    this.lie = lie;
    this.key = key;
    this.random = random;
  }

  public Server before(Server honest) {
    return new Server() {
      @Override
      public JsonNode post(JsonNode request) {
        return answer(request, honest);
      }
    };
  }

  private JsonNode answer(JsonNode request, Server honest) {
    String method = request.path("method").asText();
    String path = request.at("/params/path").asText();
    boolean newestHeader = method.equals("commit") && !request.path("params").has("height");
    if (oldHeader == null) {
      oldHeader =
          Optional.of(honest.post(Json.object().put("method", "commit")))
              .filter(reply -> reply.has("result"))
              .orElse(null);
    }
    if (oldHeader == null) {
      return honest.post(request);
    }
    EngineWire.SignedHeader old = EngineJson.signedHeader(oldHeader.at("/result/signed_header"));
    Optional<JsonNode> told =
        switch (lie) {
          case OLD_STATE ->
              newestHeader
                  ? Optional.of(oldHeader)
                  : path.equals(QueryProtocol.READ_INDEX_PATH)
                      ? Optional.of(oldIndexes(honest.post(request)))
                      : Optional.empty();
          case LONE_SIGNATURE ->
              newestHeader
                  ? Optional.of(signedAlone(old, honest))
                  : atHeight(request, height -> old.getHeader().getHeight() - 1).map(honest::post);
          case PROOF_OF_ANOTHER_HEIGHT ->
              atHeight(request, height -> Math.max(1, height - 1 - random.nextInt(8)))
                  .map(honest::post);
          case DAMAGED_PROOF ->
              Optional.of(path)
                  .filter(QueryProtocol.PATH::equals)
                  .map(asked -> withValue(honest.post(request), this::damaged));
          case DROPPED_WRITE ->
              Optional.of(method)
                  .filter("broadcast_tx_sync"::equals)
                  .map(asked -> result(Json.object().put("code", 0)));
          case FALSE_REFUSAL ->
              Optional.of(method)
                  .filter("broadcast_tx_sync"::equals)
                  .map(asked -> honest.post(request))
                  .map(
                      reply ->
                          result(
                              Json.object()
                                  .put("code", Code.EXPIRED.number())
                                  .put("log", "It has expired.")));
          case FORGED_READ_INDEX ->
              newestHeader
                  ? Optional.of(oldHeader)
                  : Optional.of(path)
                      .filter(QueryProtocol.READ_INDEX_PATH::equals)
                      .map(
                          asked ->
                              withValue(
                                  honest.post(request),
                                  value -> forgedIndexes(request, old, honest)));
        };
    return told.orElseGet(() -> honest.post(request));
  }

  /** Keeps the first reply that needs no more polling. */
  private JsonNode oldIndexes(JsonNode reply) {
    if (oldIndexes == null
        && Messages.parse(
                    QueryWire.ReadIndexReply.parser(),
                    Json.base64(reply.at("/result/response"), "value"),
                    "reply")
                .getIndexesCount()
            > 2) {
      oldIndexes = reply;
    }
    return requireNonNullElse(oldIndexes, reply);
  }

  private JsonNode signedAlone(EngineWire.SignedHeader old, Server honest) {
    EngineWire.Header newest =
        EngineJson.signedHeader(
                honest.post(Json.object().put("method", "commit")).at("/result/signed_header"))
            .getHeader();
    EngineWire.Header forged = newest.toBuilder().setAppHash(old.getHeader().getAppHash()).build();
    return result(
        RpcJson.commit(
            Commits.sign(
                forged,
                0,
                validators(newest.getHeight(), honest),
                List.of(
                    new Commits.Voter(
                        key, Instant.ofEpochSecond(newest.getTime().getSeconds()))))));
  }

  private Bytes forgedIndexes(JsonNode request, EngineWire.SignedHeader old, Server honest) {
    Bytes nonce =
        Bytes.of(
            Messages.parse(
                    QueryWire.ReadIndexQuery.parser(),
                    Json.hex(request.path("params"), "data"),
                    "query")
                .getNonce());
    QueryWire.SignedReadIndex own =
        ReadIndex.withPaths(
                ReadIndex.sign(
                    old.getHeader().getChainId(),
                    Merkle.root(List.of(nonce)),
                    0,
                    Instant.EPOCH,
                    Release.THIS,
                    key),
                List.of(nonce))
            .get(0);
    return Bytes.of(
        QueryWire.ReadIndexReply.newBuilder()
            .addAllIndexes(
                validators(old.getHeader().getHeight(), honest).keys().stream()
                    .map(other -> own.toBuilder().setSigner(other.toByteString()).build())
                    .toList())
            .build());
  }

  private ValidatorSet validators(long height, Server honest) {
    JsonNode reply =
        honest.post(
            Json.object()
                .put("method", "validators")
                .set("params", Json.object().put("height", height)));
    List<ValidatorSet.Member> members =
        Json.list(
            reply.path("result"),
            "validators",
            member -> EngineJson.validator(member, "voting_power"));
    return new ValidatorSet(
        members.isEmpty() ? List.of(new ValidatorSet.Member(key.publicKey(), 1)) : members);
  }

  private static Optional<JsonNode> atHeight(JsonNode request, LongUnaryOperator change) {
    if (!request.at("/params/path").asText().equals(QueryProtocol.PATH)) {
      return Optional.empty();
    }
    QueryWire.Query query =
        Messages.parse(QueryWire.Query.parser(), Json.hex(request.path("params"), "data"), "query");
    ObjectNode other = request.deepCopy();
    other
        .withObjectProperty("params")
        .put(
            "data",
            Bytes.of(query.toBuilder().setHeight(change.applyAsLong(query.getHeight())).build())
                .hex());
    return Optional.of(other);
  }

  private Bytes damaged(Bytes proof) {
    byte[] bytes = proof.toArray();
    if (bytes.length > 0) {
      bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
    }
    return Bytes.of(bytes);
  }

  private static JsonNode withValue(JsonNode reply, UnaryOperator<Bytes> change) {
    ObjectNode other = reply.deepCopy();
    ObjectNode response = other.withObject("/result/response");
    response.put("value", change.apply(Json.base64(response, "value")).base64());
    return other;
  }

  private static JsonNode result(JsonNode result) {
    return Json.object().set("result", result);
  }
}
