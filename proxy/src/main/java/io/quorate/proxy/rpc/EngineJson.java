package io.quorate.proxy.rpc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.EngineWire;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/** The engine's JSON forms of what a light client checks. */
public final class EngineJson {
  private EngineJson() {}

  public static EngineWire.SignedHeader signedHeader(JsonNode json) {
    JsonNode commit = json.path("commit");
    return EngineWire.SignedHeader.newBuilder()
        .setHeader(header(json.path("header")))
        .setCommit(
            EngineWire.Commit.newBuilder()
                .setHeight(Json.number(commit, "height"))
                .setRound((int) Json.number(commit, "round"))
                .setBlockId(blockId(commit.path("block_id")))
                .addAllPrecommits(Json.list(commit, "signatures", EngineJson::precommit)))
        .build();
  }

  public static ValidatorSet.Member validator(JsonNode json, String powerField) {
    return new ValidatorSet.Member(
        new PublicKey(Json.base64(json.path("pub_key"), "value")), Json.number(json, powerField));
  }

  /** Returns a key's address and public half, as genesis and key files hold them. */
  public static ObjectNode identity(PublicKey key) {
    ObjectNode json = Json.object().put("address", key.address().hex().toUpperCase(Locale.ROOT));
    json.putObject("pub_key")
        .put("type", "tendermint/PubKeyEd25519")
        .put("value", key.bytes().base64());
    return json;
  }

  /** Returns a vote as its validator signed it. A vote for no block has no block id. */
  public static DisputeWire.SignedVote vote(JsonNode json, String chainId) {
    var vote =
        EngineWire.CanonicalVote.newBuilder()
            .setType((int) Json.number(json, "type"))
            .setHeight(Json.number(json, "height"))
            .setRound(Json.number(json, "round"))
            .setTime(time(json, "timestamp"))
            .setChainId(chainId);
    Optional.of(blockId(json.path("block_id")))
        .filter(block -> !block.getHash().isEmpty())
        .ifPresent(vote::setBlockId);
    return DisputeWire.SignedVote.newBuilder()
        .setVote(vote)
        .setSignature(Json.base64(json, "signature").toByteString())
        .build();
  }

  static EngineWire.SignedResult result(JsonNode json) {
    return EngineWire.SignedResult.newBuilder()
        .setCode((int) Json.number(json, "code", 0))
        .setData(Json.base64(json, "data").toByteString())
        .setGasWanted(Json.number(json, "gas_wanted", 0))
        .setGasUsed(Json.number(json, "gas_used", 0))
        .build();
  }

  private static EngineWire.Header header(JsonNode json) {
    JsonNode version = json.path("version");
    return EngineWire.Header.newBuilder()
        .setVersion(
            EngineWire.Versions.newBuilder()
                .setBlock(Json.number(version, "block", 0))
                .setApp(Json.number(version, "app", 0)))
        .setChainId(Json.text(json, "chain_id"))
        .setHeight(Json.number(json, "height"))
        .setTime(time(json, "time"))
        .setLastBlockId(blockId(json.path("last_block_id")))
        .setLastCommitHash(hex(json, "last_commit_hash"))
        .setDataHash(hex(json, "data_hash"))
        .setValidatorsHash(hex(json, "validators_hash"))
        .setNextValidatorsHash(hex(json, "next_validators_hash"))
        .setConsensusHash(hex(json, "consensus_hash"))
        .setAppHash(hex(json, "app_hash"))
        .setLastResultsHash(hex(json, "last_results_hash"))
        .setEvidenceHash(hex(json, "evidence_hash"))
        .setProposerAddress(hex(json, "proposer_address"))
        .build();
  }

  private static EngineWire.Precommit precommit(JsonNode json) {
    return EngineWire.Precommit.newBuilder()
        .setFlag((int) Json.number(json, "block_id_flag"))
        .setValidatorAddress(hex(json, "validator_address"))
        .setTime(time(json, "timestamp"))
        .setSignature(Json.base64(json, "signature").toByteString())
        .build();
  }

  private static EngineWire.BlockId blockId(JsonNode json) {
    JsonNode parts = json.path("parts");
    return EngineWire.BlockId.newBuilder()
        .setHash(hex(json, "hash"))
        .setParts(
            EngineWire.PartSet.newBuilder()
                .setTotal((int) Json.number(parts, "total", 0))
                .setHash(hex(parts, "hash")))
        .build();
  }

  private static EngineWire.Timestamp time(JsonNode json, String field) {
    Instant time = Json.time(json, field);
    return EngineWire.Timestamp.newBuilder()
        .setSeconds(time.getEpochSecond())
        .setNanos(time.getNano())
        .build();
  }

  private static ByteString hex(JsonNode json, String field) {
    return Json.hex(json, field).toByteString();
  }
}
