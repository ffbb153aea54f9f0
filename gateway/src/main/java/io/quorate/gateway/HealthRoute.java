package io.quorate.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.output.Overview;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.shards.ShardClients;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says how the tree stands: what the gateway trusts, how each node of each shard is, and which
 * cases are open.
 */
final class HealthRoute implements Gateway.Route {
  private final boolean signs;

  /** A node that is down keeps the name that it last had. */
  private final Map<String, String> names = new ConcurrentHashMap<>();

  HealthRoute(boolean signs) {
    this.signs = signs;
  }

  @Override
  public void answer(Exchange request) {
    ShardClients shards = request.client().shards();
    ChainClient main = request.chain();
    main.light().checkTrustingPeriod();
    List<Trust> roots = request.connection().roots();
    CompletableFuture<ObjectNode> cases =
        main.scheduler().async(() -> openCases(request.client().main(), roots));
    Map<Integer, ObjectNode> chains =
        shards.each(shards.numbers(), shard -> chain(shards.get(shard)));
    ObjectNode answer =
        requireNonNull(chains.get(main.shard()))
            .deepCopy()
            .put("fingerprint", Trust.fingerprint(roots).toString());
    if (request.client().isSharded()) {
      answer.put("shards", chains.size());
    }
    if (signs) {
      answer.put("signer", request.client().writer().signer().toString());
    }
    ArrayNode trusted = answer.putArray("roots");
    roots.forEach(
        root ->
            trusted
                .addObject()
                .put("chain", root.chainId())
                .put("height", root.firstHeight())
                .put("validators", root.firstValidators().toString()));
    answer.putArray("chains").addAll(List.copyOf(chains.values()));
    request.reply(answer.setAll(main.scheduler().join(cases)));
  }

  private ObjectNode chain(ChainClient chain) {
    ObjectNode json =
        Json.object()
            .put("chain", chain.chainId())
            .put("firstHeight", chain.light().profile().trust().firstHeight() - 1);
    if (chain.shard() != 0) {
      json.put("shard", chain.shard());
    }
    if (chain.firstFalseHeader() != Long.MAX_VALUE) {
      json.put("falseFrom", chain.firstFalseHeader() - 1);
    }
    List<ObjectNode> nodes = Overview.nodes(chain);
    nodes.stream()
        .filter(node -> node.has("height"))
        .mapToLong(node -> node.path("height").asLong())
        .max()
        .ifPresent(height -> json.put("height", height));
    for (ObjectNode node : nodes) {
      String address = node.path("address").asText();
      // An answer that breaks a rule is still an answer, and says whose it is.
      if (!names.containsKey(address) && (node.has("height") || node.has("rule"))) {
        nameOf(chain, NodeAddress.parse(address)).ifPresent(name -> names.put(address, name));
      }
      Optional.ofNullable(names.get(address)).ifPresent(name -> node.put("name", name));
    }
    json.putArray("nodes").addAll(nodes);
    return json;
  }

  /** A node's claim shows its key, and the state has the names of the validators' keys. */
  private static Optional<String> nameOf(ChainClient chain, NodeAddress node) {
    try {
      PublicKey key = chain.nodes().askOnly(node, rpc -> rpc.claim(Long.MAX_VALUE)).signer();
      return Optional.ofNullable(chain.readLastTrue().roster().names().get(key));
    } catch (QuorateException e) {
      return Optional.empty();
    }
  }

  private static ObjectNode openCases(ChainClient chain, List<Trust> roots) {
    ObjectNode json = Json.object();
    ArrayNode open = json.putArray("cases");
    try (JudgeClient judge = chain.judge().map(chain::connect).orElse(null)) {
      if (judge != null) {
        roots.forEach(
            root -> open.addAll(judge.page(Map.of("chain", root.chainId(), "status", "open"))));
      }
    } catch (UnreachableException | JudgeClient.Refusal e) {
      json.put("judgeError", e.getMessage());
    }
    return json;
  }
}
