package io.quorate.simulation.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.simulation.network.Server;
import java.util.Optional;

/**
 * An engine's JSON-RPC, with the real one's wording where clients go by it.
 *
 * @param engine empty if only the stored blocks are served, as by {@code cometbft inspect}
 */
public record RpcServer(EngineData data, Optional<SimulatedEngine> engine) implements Server {
  private static final class Refusal extends RuntimeException {
    Refusal(String why) {
      super(why, null, false, false);
    }
  }

  @Override
  public JsonNode post(JsonNode request) {
    if (request.isArray()) {
      return Json.object().arrayNode().addAll(request.valueStream().map(this::post).toList());
    }
    ObjectNode reply = Json.object();
    try {
      return reply.set("result", answer(request.path("method").asText(), request.path("params")));
    } catch (Refusal e) {
      reply.putObject("error").put("data", e.getMessage());
      return reply;
    }
  }

  private JsonNode answer(String method, JsonNode parameters) {
    return switch (method) {
      case "commit" -> block(parameters).json();
      case "block" -> transactions(block(parameters));
      case "block_results" -> results(block(parameters).height());
      case "validators" -> validators(Json.number(parameters, "height"));
      case "status" ->
          Json.object()
              .set(
                  "sync_info",
                  Json.object()
                      .put("catching_up", running().isCatchingUp())
                      .put("latest_block_height", Long.toString(data.newestBlock())));
      case "net_info" -> Json.object().put("n_peers", Integer.toString(running().peers()));
      case "abci_query" ->
          RpcJson.query(
              running()
                  .application()
                  .query(
                      Abci.Query.newBuilder()
                          .setPath(ByteString.copyFromUtf8(parameters.path("path").asText()))
                          .setData(Json.hex(parameters, "data").toByteString())
                          .setHeight(Json.number(parameters, "height", 0))
                          .build()));
      case "broadcast_tx_sync", "broadcast_tx_async" ->
          RpcJson.result(
              running()
                  .admit(Json.base64(parameters, "tx"))
                  .orElseThrow(() -> new Refusal("tx already exists in cache")));
      default -> throw new Refusal("Method not found");
    };
  }

  private SimulatedEngine running() {
    return engine.orElseThrow(() -> new Refusal("Method not found"));
  }

  private DecidedBlock block(JsonNode parameters) {
    long height = Json.number(parameters, "height", data.newestBlock());
    checkHeight(height, data.newestBlock());
    return Optional.ofNullable(data.blocks.get(height))
        .orElseThrow(() -> new Refusal("could not find results for height #" + height));
  }

  private void checkHeight(long height, long highest) {
    if (height > highest) {
      throw new Refusal(
          "height "
              + height
              + " must be less than or equal to the current blockchain height "
              + highest);
    }
    if (!data.blocks.isEmpty() && height < data.blocks.firstKey()) {
      throw new Refusal(
          "height " + height + " is not available, lowest height is " + data.blocks.firstKey());
    }
  }

  private static JsonNode transactions(DecidedBlock block) {
    ObjectNode reply = Json.object();
    block.transactions().stream()
        .map(Bytes::base64)
        .forEach(reply.withObject("/block/data").putArray("txs")::add);
    return reply;
  }

  private JsonNode results(long height) {
    Abci.FinalizeBlockReply outputs =
        Optional.ofNullable(data.outputs.get(height))
            .orElseThrow(() -> new Refusal("could not find results for height #" + height));
    ObjectNode reply = Json.object();
    reply
        .putArray("txs_results")
        .addAll(outputs.getTxResultsList().stream().map(RpcJson::result).toList());
    return reply;
  }

  private JsonNode validators(long height) {
    checkHeight(height, data.newestBlock() + 1);
    ChainState before = data.states.get(height - 1);
    ValidatorSet set = before != null ? before.validators() : data.state().nextValidators();
    ObjectNode reply = Json.object().put("total", Integer.toString(set.members().size()));
    set.members()
        .forEach(
            member ->
                reply
                    .withArrayProperty("validators")
                    .add(
                        EngineJson.identity(member.key())
                            .put("voting_power", Long.toString(member.power()))));
    return reply;
  }
}
