package io.quorate.simulation.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.wire.EngineWire;
import java.time.Instant;
import java.util.HexFormat;

/** Writes what the engine's RPC gives, in the engine's forms. */
public final class RpcJson {
  private RpcJson() {}

  /** Returns the reply to {@code commit}. */
  public static JsonNode commit(EngineWire.SignedHeader signed) {
    ObjectNode reply = Json.object();
    ObjectNode json = reply.putObject("signed_header");
    header(signed.getHeader(), json.putObject("header"));
    EngineWire.Commit commit = signed.getCommit();
    ObjectNode votes =
        json.putObject("commit")
            .put("height", Long.toString(commit.getHeight()))
            .put("round", commit.getRound());
    blockId(commit.getBlockId(), votes.putObject("block_id"));
    ArrayNode signatures = votes.putArray("signatures");
    for (EngineWire.Precommit vote : commit.getPrecommitsList()) {
      signatures
          .addObject()
          .put("block_id_flag", vote.getFlag())
          .put("validator_address", hex(vote.getValidatorAddress()))
          .put("timestamp", instant(vote.getTime()).toString())
          .put(
              "signature",
              vote.getSignature().isEmpty() ? null : Bytes.of(vote.getSignature()).base64());
    }
    return reply;
  }

  static Instant instant(EngineWire.Timestamp time) {
    return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
  }

  static EngineWire.Timestamp timestamp(Instant time) {
    return EngineWire.Timestamp.newBuilder()
        .setSeconds(time.getEpochSecond())
        .setNanos(time.getNano())
        .build();
  }

  static ObjectNode result(Abci.TxResult result) {
    return Json.object()
        .put("code", result.getCode())
        .put("data", Bytes.of(result.getData()).base64())
        .put("log", result.getLog())
        .put("info", result.getInfo())
        .put("gas_wanted", Long.toString(result.getGasWanted()))
        .put("gas_used", Long.toString(result.getGasUsed()));
  }

  static JsonNode query(Abci.QueryReply reply) {
    ObjectNode json = Json.object();
    json.putObject("response")
        .put("code", reply.getCode())
        .put("log", reply.getLog())
        .put("info", reply.getInfo())
        .put("key", Bytes.of(reply.getKey()).base64())
        .put("value", Bytes.of(reply.getValue()).base64())
        .put("height", Long.toString(reply.getHeight()));
    return json;
  }

  private static void header(EngineWire.Header header, ObjectNode json) {
    json.putObject("version")
        .put("block", Long.toString(header.getVersion().getBlock()))
        .put("app", Long.toString(header.getVersion().getApp()));
    blockId(header.getLastBlockId(), json.putObject("last_block_id"));
    json.put("chain_id", header.getChainId())
        .put("height", Long.toString(header.getHeight()))
        .put("time", instant(header.getTime()).toString())
        .put("last_commit_hash", hex(header.getLastCommitHash()))
        .put("data_hash", hex(header.getDataHash()))
        .put("validators_hash", hex(header.getValidatorsHash()))
        .put("next_validators_hash", hex(header.getNextValidatorsHash()))
        .put("consensus_hash", hex(header.getConsensusHash()))
        .put("app_hash", hex(header.getAppHash()))
        .put("last_results_hash", hex(header.getLastResultsHash()))
        .put("evidence_hash", hex(header.getEvidenceHash()))
        .put("proposer_address", hex(header.getProposerAddress()));
  }

  private static void blockId(EngineWire.BlockId id, ObjectNode json) {
    json.put("hash", hex(id.getHash()))
        .putObject("parts")
        .put("total", id.getParts().getTotal())
        .put("hash", hex(id.getParts().getHash()));
  }

  private static String hex(ByteString bytes) {
    return HexFormat.of().withUpperCase().formatHex(bytes.toByteArray());
  }
}
