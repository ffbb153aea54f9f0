package io.quorate.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.output.Overview;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.shards.ShardClients;
import java.time.Duration;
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
  private static final Duration NAME_LIFETIME = Duration.ofSeconds(30);

  private final boolean signs;

  /** What a node last said that it was. One that is down keeps that name. */
  private record Naming(Optional<String> name, Deadline askAgain) {}

  private final Map<String, Naming> names = new ConcurrentHashMap<>();

  HealthRoute(boolean signs) {
    this.signs = signs;
  }

  @Override
  public void answer(Exchange asked) {
    TreeConnection.Served served = asked.connection().served();
    Exchange request =
        new Exchange(asked.http(), served.client(), asked.connection(), asked.access());
    ShardClients shards = request.client().shards();
    ChainClient main = request.chain();
    main.light().checkTrustingPeriod();
    List<Trust> roots = served.roots();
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
      Naming known = names.get(address);
      if ((known == null || known.askAgain().hasPassed())
          && (node.has("height") || node.has("rule"))) {
        naming(chain, NodeAddress.parse(address)).ifPresent(naming -> names.put(address, naming));
      }
      Optional.ofNullable(names.get(address))
          .flatMap(Naming::name)
          .ifPresent(name -> node.put("name", name));
    }
    json.putArray("nodes").addAll(nodes);
    return json;
  }

  /** A node's claim shows its key, and the state has the names of the validators' keys. */
  private static Optional<Naming> naming(ChainClient chain, NodeAddress node) {
    try {
      PublicKey key =
          chain.nodes().rpc(node, chain.nodes().newDeadline()).claim(Long.MAX_VALUE).signer();
      return Optional.of(
          new Naming(
              Optional.ofNullable(chain.readLastTrue().roster().names().get(key)),
              chain.environment().deadline(NAME_LIFETIME)));
    } catch (QuorateException | NodeFailure | VerificationException | InputException e) {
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
