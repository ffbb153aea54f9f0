package io.quorate.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HttpResponseException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Branch;
import io.quorate.protocol.trie.Leaf;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.SearchEnd;
import io.quorate.proxy.discovery.SearchTerm;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.output.Overview;
import io.quorate.proxy.profile.Profile;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The routes that show how things stand: proofs, blocks and the directory. */
final class StatusRoutes {
  private static final int USUAL_ROWS = 20;

  private StatusRoutes() {}

  static void proof(Exchange request) {
    KeyPath key = request.key("key");
    ProvedState state = request.tree().stateOf(request.consistency(), key);
    Branch branch = state.branch(key.key());
    ObjectNode answer = Answers.proved(state);
    Leaf leaf = branch.leaf();
    answer
        .putObject("leaf")
        .put("isAsked", leaf.key().equals(key.key()))
        .put("path", KeyPath.isKey(leaf.key()) ? KeyPath.fromKey(leaf.key()).toString() : null)
        .put("key", leaf.key().hex())
        .put("record", leaf.record().hex())
        .put("hash", leaf.hash().toString());
    ArrayNode steps = answer.putArray("steps");
    branch
        .steps()
        .forEach(
            step ->
                steps
                    .addObject()
                    .put("bit", step.crit())
                    .put("fromRight", step.fromRight())
                    .put("beside", step.beside().toString())
                    .put("hash", step.hash().toString()));
    VerifiedHeader header = state.header();
    answer
        .putObject("header")
        .put("height", header.height())
        .put("hash", header.hash().toString())
        .put("time", header.time().toString());
    Roster roster = state.roster();
    ArrayNode validators = answer.putArray("validators");
    header.validators().members().stream()
        .sorted(Comparator.comparing(member -> roster.nameOf(member.key())))
        .forEach(
            member ->
                validators
                    .addObject()
                    .put("name", roster.nameOf(member.key()))
                    .put("key", member.key().toString())
                    .put("power", member.power())
                    .put("signed", header.signers().contains(member)));
    request.reply(answer);
  }

  static void blocks(Exchange request) {
    int limit = request.limit(10, 50);
    long skip = request.number("skip").orElse(0L);
    if (skip < 0) {
      throw new InputException("skip must be 0 or more.");
    }
    ChainClient chain = request.chain();
    ProvedState state = request.consistency().stateOf(chain);
    ObjectNode answer = Answers.proved(state);
    ArrayNode blocks = answer.putArray("blocks");
    var unused =
        Overview.blocks(
            chain,
            state,
            limit,
            block -> {
              List<ObjectNode> rows =
                  block.path("transactions").valueStream().flatMap(StatusRoutes::rows).toList();
              block
                  .put("commandCount", rows.size())
                  .putArray("commands")
                  .addAll(
                      rows.stream()
                          .skip(skip)
                          .limit(skip == 0 ? USUAL_ROWS : Limits.ENVELOPE_COMMANDS)
                          .toList());
              blocks.add(block.<ObjectNode>without("transactions"));
            });
    request.reply(answer);
  }

  /** A transaction without commands, such as most steps between shards, is one row. */
  private static Stream<ObjectNode> rows(JsonNode transaction) {
    ObjectNode common = Json.object().put("signer", transaction.path("signer").textValue());
    Optional.ofNullable(transaction.path("step").textValue())
        .ifPresent(step -> common.put("step", step));
    JsonNode commands = transaction.path("commands");
    return commands.isEmpty()
        ? Stream.of(common.put("text", "").set("outcome", transaction.path("outcome")))
        : IntStream.range(0, commands.size())
            .mapToObj(
                i ->
                    common
                        .deepCopy()
                        .put("text", shortened(commands.path(i).asText()))
                        .set("outcome", transaction.path("outcomes").path(i)));
  }

  private static String shortened(String command) {
    return Printable.command(command.length() <= 200 ? command : command.substring(0, 200) + "...");
  }

  static void directory(Exchange request) {
    Profile profile = request.chain().light().profile();
    if (profile.aggregators().isEmpty()) {
      throw new HttpResponseException(
          404,
          "The gateway's profile has no directory. Give it one with 'quorate trust --directory"
              + " ADDR'.");
    }
    try (DiscoveryClient directory =
        new DiscoveryClient(
            profile.aggregators(), profile.credentials(), request.chain().environment())) {
      ObjectNode answer = Json.object();
      ArrayNode nodes = answer.putArray("nodes");
      SearchEnd ending =
          directory.find(
              SearchTerm.parse(request.http().queryParams("term")),
              request.limit(100, DiscoveryClient.MOST_RESULTS),
              request.chain().settings().timeout(),
              announcement -> nodes.add(announcement.summary()));
      request.reply(answer.put("end", ending.label()));
    }
  }
}
