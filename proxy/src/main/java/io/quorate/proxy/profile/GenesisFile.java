package io.quorate.proxy.profile;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.Succession;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The engine's genesis file, whose {@code app_state} is ours. A misspelt field there is refused, as
 * the chain would keep the mistake for good.
 */
public final class GenesisFile {
  private static final int VERSION = 1;

  /** This version adds the field {@code rules}. A chain with the first began on rules 1. */
  private static final int VERSION_WITH_RULES = 2;

  private static final String RECOVERY = "recovery";
  private static final String JUDGE = "judge";

  /** The engine takes evidence of double signing until it is older than both of these. */
  public record EvidenceAge(long blocks, Duration time) {}

  private GenesisFile() {}

  public static EvidenceAge evidenceAge(Path file) {
    return read(
        file,
        json -> {
          JsonNode evidence = json.at("/consensus_params/evidence");
          // The defaults are the engine's.
          return new EvidenceAge(
              Json.number(evidence, "max_age_num_blocks", 100_000),
              Duration.ofNanos(
                  Json.number(evidence, "max_age_duration", Duration.ofDays(2).toNanos())));
        });
  }

  /** Returns the trust that starts from a genesis file. */
  public static Trust trust(Path file) {
    return read(
        file,
        json ->
            Trust.startingAt(
                Json.text(json, "chain_id"),
                Math.max(1, Json.number(json, "initial_height", 1)),
                validators(json).hash()));
  }

  /** Returns the root of one of the shards that the file lists, or else of its own chain. */
  public static Trust trust(Path file, String chainId) {
    return shards(file).stream()
        .filter(shard -> shard.chainId().equals(chainId))
        .map(Shard::trust)
        .findAny()
        .orElseGet(() -> trust(file));
  }

  public static Hash fingerprint(Path file) {
    List<Trust> listed = shards(file).stream().map(Shard::trust).toList();
    return Trust.fingerprint(listed.isEmpty() ? List.of(trust(file)) : listed);
  }

  /** Returns the shards of the chain's tree, if it lists any. */
  public static List<Shard> shards(Path file) {
    return read(file, json -> shards(json.path("app_state")));
  }

  /** Returns what a chain begins with, unless it takes over from another. */
  public static Genesis parse(Path file) {
    return read(
        file, json -> parse(Json.text(json, "chain_id"), validators(json), json.path("app_state")));
  }

  private static List<Shard> shards(JsonNode appState) {
    return Json.list(
        appState,
        "shards",
        shard ->
            new Shard(
                Json.text(shard, "chain"),
                Json.number(shard, "height"),
                Hash.parse(Json.text(shard, "validators")),
                Json.list(shard, "nodes", node -> NodeAddress.parse(node.asText()).toString()),
                0));
  }

  /**
   * Returns the Judge that the chain was founded with. It stands outside {@code app_state}, as it
   * is advice to clients and no part of consensus.
   */
  public static @Nullable NodeAddress judge(Path file) {
    return read(
            file, json -> Optional.ofNullable(json.path(JUDGE).textValue()).map(NodeAddress::parse))
        .orElse(null);
  }

  public static JsonNode withJudge(JsonNode genesis, @Nullable NodeAddress judge) {
    return judge == null ? genesis : genesis.<ObjectNode>deepCopy().put(JUDGE, judge.toString());
  }

  public static Roster roster(Path file) {
    return read(file, json -> roster(validators(json), json.path("app_state")));
  }

  /** Returns what the chain takes over from another, if it does. */
  public static Optional<Succession> succession(Path file) {
    return read(file, json -> succession(json.path("app_state")));
  }

  public static ObjectNode json(Path file) {
    return read(
        file,
        json ->
            Json.object().put("chain_id", Json.text(json, "chain_id")).setAll((ObjectNode) json));
  }

  public static Roster roster(ValidatorSet validators, JsonNode appState) {
    return new Roster(
        validators,
        appState
            .path("names")
            .propertyStream()
            .collect(
                toMap(
                    name -> PublicKey.parse(name.getKey()),
                    name -> Json.text(appState.path("names"), name.getKey()),
                    (first, same) -> first)));
  }

  public static Optional<Succession> succession(JsonNode appState) {
    if (!appState.has(RECOVERY)) {
      return Optional.empty();
    }
    checkFields(appState, Set.of("version", "names", RECOVERY));
    JsonNode json = appState.path(RECOVERY);
    return Optional.of(
        new Succession(
            Json.text(json, "chain"),
            Json.number(json, "height"),
            Hash.parse(Json.text(json, "root")),
            Hash.parse(Json.text(json, "verdict"))));
  }

  /** Reads the {@code app_state} of a chain that starts from nothing. */
  public static Genesis parse(String chainId, ValidatorSet validators, JsonNode appState) {
    checkFields(
        appState,
        Set.of("version", "names", "open", "admins", "threshold", "grants", "shards", "rules"));
    return new Genesis(
        chainId,
        roster(validators, appState),
        Json.flag(appState, "open"),
        Json.list(appState, "admins", admin -> PublicKey.parse(admin.asText())),
        (int) Math.max(0, Math.min(Integer.MAX_VALUE, Json.number(appState, "threshold", 1))),
        Json.list(
            appState,
            "grants",
            grant ->
                new Statement.Grant(
                    PublicKey.parse(Json.text(grant, "key")),
                    KeyPath.parse(Json.text(grant, "prefix")))),
        shards(appState),
        Rules.of(Json.number(appState, "rules", Rules.V1.version())));
  }

  /** Fills a template in. */
  public static ObjectNode write(ObjectNode template, Genesis genesis, Instant time) {
    ObjectNode json = fill(template, genesis.chainId(), genesis.validators(), time);
    ObjectNode state =
        json.withObjectProperty("app_state")
            .put("open", genesis.open())
            .put("threshold", genesis.threshold());
    json.withObject("/consensus_params/version")
        .put("app", Integer.toString(genesis.rules().version()));
    if (genesis.rules() != Rules.V1) {
      state.put("version", VERSION_WITH_RULES).put("rules", genesis.rules().version());
    }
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
    for (Shard shard : genesis.shards()) {
      shard
          .nodes()
          .forEach(
              state
                      .withArrayProperty("shards")
                      .addObject()
                      .put("chain", shard.chainId())
                      .put("height", shard.from())
                      .put("validators", shard.validators().toString())
                      .putArray("nodes")
                  ::add);
    }
    return json;
  }

  /** Returns the genesis of a chain that takes over, with the old one's consensus parameters. */
  public static ObjectNode write(
      ObjectNode old, Succession succession, String chainId, Roster validators, Instant time) {
    ObjectNode json =
        fill(old, chainId, validators, time)
            .put("initial_height", Long.toString(succession.height() + 1));
    json.withObjectProperty("app_state")
        .putObject(RECOVERY)
        .put("chain", succession.oldChainId())
        .put("height", succession.height())
        .put("root", succession.root().toString())
        .put("verdict", succession.verdict().toString());
    return json;
  }

  private static ObjectNode fill(ObjectNode template, String chainId, Roster roster, Instant time) {
    ObjectNode json =
        template.deepCopy().put("genesis_time", time.toString()).put("chain_id", chainId);
    ArrayNode validators = json.putArray("validators");
    ObjectNode names = json.putObject("app_state").put("version", VERSION).putObject("names");
    for (ValidatorSet.Member member : roster.set().members()) {
      validators.add(EngineJson.identity(member.key()).put("power", Long.toString(member.power())));
      Optional.ofNullable(roster.names().get(member.key()))
          .ifPresent(name -> names.put(member.key().toString(), name));
    }
    return json;
  }

  private static ValidatorSet validators(JsonNode json) {
    return new ValidatorSet(
        Json.list(json, "validators", validator -> EngineJson.validator(validator, "power")));
  }

  private static void checkFields(JsonNode appState, Set<String> known) {
    Json.checkVersion(
        appState,
        appState.has("rules") || Json.number(appState, "version") > VERSION
            ? VERSION_WITH_RULES
            : VERSION);
    Json.checkFields(appState, "Its app_state", known);
  }

  private static <T> T read(Path file, Function<JsonNode, T> reader) {
    return JsonFile.read(file, "genesis file", reader);
  }
}
