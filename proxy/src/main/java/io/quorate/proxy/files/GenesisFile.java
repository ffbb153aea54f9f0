package io.quorate.proxy.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.rpc.EngineJson;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;

/** The engine's genesis file, whose {@code app_state} is ours. */
public final class GenesisFile {
  private static final int VERSION = 1;

  private GenesisFile() {}

  /** Returns the trust that starts from a genesis file. */
  public static Trust trust(Path file) {
    return Json.read(
        file,
        "genesis file",
        json ->
            Trust.startingAt(
                Json.text(json, "chain_id"),
                Math.max(1, Json.number(json, "initial_height", 1)),
                new ValidatorSet(
                        Json.list(
                            json,
                            "validators",
                            validator -> EngineJson.validator(validator, "power")))
                    .hash()));
  }

  /**
   * Reads {@code app_state}. A misspelt field is refused, as the chain would keep the mistake for
   * good.
   */
  public static Genesis parse(String chainId, ValidatorSet validators, Bytes appState) {
    try {
      JsonNode json = Json.parse(appState.toArray());
      Json.checkVersion(json, VERSION);
      json.fieldNames()
          .forEachRemaining(
              field -> {
                if (!Set.of("version", "open", "admins", "threshold", "grants").contains(field)) {
                  throw new InputException("It has the unknown field %s.", Printable.brief(field));
                }
              });
      return new Genesis(
          chainId,
          validators,
          Json.flag(json, "open"),
          Json.list(json, "admins", admin -> PublicKey.parse(admin.asText())),
          (int) Math.max(0, Math.min(Integer.MAX_VALUE, Json.number(json, "threshold", 1))),
          Json.list(
              json,
              "grants",
              grant ->
                  new Statement.Grant(
                      PublicKey.parse(Json.text(grant, "key")),
                      KeyPath.parse(Json.text(grant, "prefix")))));
    } catch (InputException e) {
      throw new InputException("Cannot use the app_state of genesis.json. %s", e.getMessage());
    }
  }

  /** Fills a template in. */
  public static ObjectNode write(ObjectNode template, Genesis genesis, Instant time) {
    ObjectNode json =
        template.deepCopy().put("genesis_time", time.toString()).put("chain_id", genesis.chainId());
    ArrayNode validators = json.putArray("validators");
    for (ValidatorSet.Member member : genesis.validators().members()) {
      validators.add(EngineJson.identity(member.key()).put("power", Long.toString(member.power())));
    }
    ObjectNode state =
        json.putObject("app_state")
            .put("version", VERSION)
            .put("open", genesis.open())
            .put("threshold", genesis.threshold());
    ArrayNode admins = state.putArray("admins");
    genesis.admins().forEach(admin -> admins.add(admin.toString()));
    ArrayNode grants = state.putArray("grants");
    genesis
        .grants()
        .forEach(
            grant ->
                grants
                    .addObject()
                    .put("key", grant.holder().toString())
                    .put("prefix", grant.prefix().toString()));
    return json;
  }
}
