package io.quorate.gateway;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HttpResponseException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Branch;
import io.quorate.protocol.trie.Leaf;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.SearchEnd;
import io.quorate.proxy.discovery.SearchTerm;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.output.Overview;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.shards.ShardClients;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The routes that show how things stand: proofs, blocks, nodes and cases. */
record StatusRoutes(GatewaySettings settings) {
  private static final int SHOWN_COMMANDS = 20;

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

  static void status(Exchange request) {
    Trust trust = request.chain().light().profile().trust();
    request.chain().light().checkTrustingPeriod();
    List<ObjectNode> nodes = Overview.nodes(request.chain());
    ObjectNode answer =
        Json.object().put("chain", trust.chainId()).put("firstHeight", trust.firstHeight() - 1);
    nodes.stream()
        .filter(node -> node.has("height"))
        .mapToLong(node -> node.path("height").asLong())
        .max()
        .ifPresent(height -> answer.put("height", height));
    if (request.tree().isSharded()) {
      answer
          .put("shard", request.chain().shard())
          .put("shards", request.tree().shards().numbers().size());
    }
    answer.putArray("nodes").addAll(nodes);
    request.reply(answer);
  }

  static void blocks(Exchange request) {
    int limit = request.limit(10, 50);
    ProvedState state = request.consistency().stateOf(request.chain());
    ObjectNode answer = Answers.proved(state);
    ArrayNode blocks = answer.putArray("blocks");
    var unused =
        Overview.blocks(
            request.chain(),
            state,
            limit,
            block -> {
              List<ObjectNode> commands =
                  block
                      .path("transactions")
                      .valueStream()
                      .flatMap(
                          transaction ->
                              transaction
                                  .path("commands")
                                  .valueStream()
                                  .map(
                                      command ->
                                          Json.object()
                                              .put("text", Printable.brief(command.asText()))
                                              .put("outcome", transaction.path("outcome").asText())
                                              .put(
                                                  "signer",
                                                  transaction.path("signer").textValue())))
                      .toList();
              block
                  .put("commandCount", commands.size())
                  .putArray("commands")
                  .addAll(commands.subList(0, Math.min(commands.size(), SHOWN_COMMANDS)));
              blocks.add(block.<ObjectNode>without("transactions"));
            });
    request.reply(answer);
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

  void cases(Exchange request) {
    try (JudgeClient judge = judge(request)) {
      ObjectNode answer = Json.object();
      ArrayNode cases = answer.putArray("cases");
      ShardClients shards = request.tree().shards();
      shards
          .numbers()
          .forEach(
              shard -> cases.addAll(judge.cases(Map.of("chain", shards.get(shard).chainId()))));
      request.reply(answer);
    }
  }

  void verifiedCase(Exchange request) {
    try (JudgeClient judge = judge(request)) {
      VerdictFile file = judge.verdict(judge.show(request.text("id")));
      Verdict verdict =
          file.verify(request.tree().chainOf(file.chainId()).light().profile().trust());
      ObjectNode answer =
          Json.object().put("finding", verdict.kind().finding()).set("verdict", verdict.summary());
      ObjectNode signers = answer.putObject("signers");
      verdict.convicted().forEach(key -> signers.put(key.toString(), verdict.nameOf(key)));
      ArrayNode differences = answer.putArray("differences");
      for (Verdict.DifferingKey key : verdict.differingKeys()) {
        ObjectNode row = differences.addObject().put("key", key.key().toString());
        side(row.putObject("right"), key.right());
        side(row.putObject("wrong"), key.wrong());
      }
      request.reply(answer);
    }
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

  private JudgeClient judge(Exchange request) {
    if (settings.judge() == null) {
      throw new HttpResponseException(
          404, "The gateway knows no Judge. Start it with --judge URL.");
    }
    return request.chain().connect(settings.judge());
  }
}
