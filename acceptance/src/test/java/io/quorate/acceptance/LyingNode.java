package io.quorate.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Messages;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.EngineJson;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.HttpTransport;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.rpc.Transport;
import io.quorate.simulation.network.Server;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.simulation.world.World;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Stands before an honest node, and changes what it says. */
final class LyingNode implements AutoCloseable {
  /**
   * One call. A lie may change its parameters before it asks the real node, and the result after.
   */
  record Call(String method, ObjectNode parameters, EngineRpc honest) {
    /** Returns the query, if it is for a page. */
    Optional<QueryWire.Query> query() {
      return asks(QueryProtocol.PATH) || asks(QueryProtocol.REVERSE_PATH)
          ? Optional.of(
              Messages.parse(QueryWire.Query.parser(), Json.hex(parameters, "data"), "query"))
          : Optional.empty();
    }

    boolean asks(String path) {
      return method.equals("abci_query") && parameters.path("path").asText().equals(path);
    }

    JsonNode pass() {
      return honest.call(method, parameters).deepCopy();
    }
  }

  private static final Transport HTTP = new HttpTransport(List.of(), RpcCredentials.NONE);

  volatile Function<Call, JsonNode> lie = Call::pass;
  private final NodeAddress honest;
  private final NodeAddress address;
  private final Runnable stop;

  LyingNode(NodeAddress honest) throws IOException {
    this.honest = honest;
    if (Testbed.WORLD.isPresent()) {
      World world = Testbed.WORLD.get();
      SimulatedProcess process = world.process("liar", "liar", text -> {});
      address = NodeAddress.loopback(FreePorts.base() + 70);
      world
          .network()
          .listen(
              address,
              process,
              new Server() {
                @Override
                public JsonNode post(JsonNode request) {
                  return answer(request);
                }
              });
      stop = process::kill;
    } else {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext("/", this::serve);
      server.setExecutor(Testbed.ENVIRONMENT.scheduler());
      server.start();
      address = NodeAddress.loopback(server.getAddress().getPort());
      stop = () -> server.stop(0);
    }
  }

  /**
   * Returns a node's RPC for use inside a lie. A simulated lie must not wait, so there the call
   * takes no time.
   */
  static EngineRpc rpcOf(NodeAddress node) {
    Transport transport =
        Testbed.WORLD.isEmpty() ? HTTP : Testbed.WORLD.get().network().withoutDelay();
    return new EngineRpc(transport, node, Testbed.ENVIRONMENT.deadline(User.PATIENCE));
  }

  NodeAddress address() {
    return address;
  }

  /** Changes the result of every call of a method. */
  static Function<Call, JsonNode> editing(String method, Consumer<JsonNode> edit) {
    return call -> {
      JsonNode result = call.pass();
      if (call.method().equals(method)) {
        edit.accept(result);
      }
      return result;
    };
  }

  /** Answers another query than the one that was asked. */
  static Function<Call, JsonNode> asking(Consumer<QueryWire.Query.Builder> edit) {
    return call -> {
      if (call.query().isPresent()) {
        var query = call.query().get().toBuilder();
        edit.accept(query);
        call.parameters().put("data", Bytes.of(query.build()).hex());
      }
      return call.pass();
    };
  }

  /** Edits only the proofs of a block's changes, or only the others. */
  static Function<Call, JsonNode> proving(UnaryOperator<QueryWire.Proof> edit, boolean ofChanges) {
    return call ->
        call.query().filter(query -> query.getChanges() == ofChanges).isPresent()
            ? proving(edit).apply(call)
            : call.pass();
  }

  static Function<Call, JsonNode> proving(UnaryOperator<QueryWire.Proof> edit) {
    return call ->
        answering(
                call.asks(QueryProtocol.REVERSE_PATH)
                    ? QueryProtocol.REVERSE_PATH
                    : QueryProtocol.PATH,
                value ->
                    Bytes.of(edit.apply(Messages.parse(QueryWire.Proof.parser(), value, "proof"))))
            .apply(call);
  }

  /** Changes the value in each reply to one kind of query. */
  static Function<Call, JsonNode> answering(String path, UnaryOperator<Bytes> edit) {
    return call -> {
      JsonNode result = call.pass();
      if (call.asks(path)) {
        ((ObjectNode) result.path("response"))
            .put("value", edit.apply(Json.base64(result.path("response"), "value")).base64());
      }
      return result;
    };
  }

  /** Returns all that a trie shows as a proof, but for the leaves to hide. */
  static QueryWire.Proof showing(Trie trie, Predicate<Leaf> hidden) {
    Recorder recorder = new Recorder();
    Deque<Node> todo = new ArrayDeque<>(List.of(trie.root()));
    while (!todo.isEmpty()) {
      Node node = todo.pop();
      if (node instanceof Inner fork) {
        recorder.opened(fork);
        todo.addAll(List.of(fork.left(), fork.right()));
      } else if (node instanceof Leaf leaf && !hidden.test(leaf)) {
        recorder.opened(leaf);
        if (leaf.attachment() != null) {
          recorder.loaded(leaf, trie.attachment(leaf));
        }
      }
    }
    return recorder.proofOf(trie);
  }

  /**
   * Replaces a header's commit by one in which the given members of a set vote for the header as it
   * now is.
   */
  static void sign(JsonNode signedHeader, ValidatorSet set, List<SigningKey> signers) {
    ObjectNode commit = (ObjectNode) signedHeader.path("commit");
    EngineWire.Header header = EngineJson.signedHeader(signedHeader).getHeader();
    ((ObjectNode) commit.path("block_id")).put("hash", EngineHashes.header(header).toString());
    Bytes vote =
        EngineHashes.precommit(
            header.getChainId(),
            EngineJson.signedHeader(signedHeader).getCommit(),
            header.getTime());
    ArrayNode votes = commit.putArray("signatures");
    for (ValidatorSet.Member member : set.members()) {
      Optional<SigningKey> key =
          signers.stream().filter(signer -> signer.publicKey().equals(member.key())).findAny();
      votes
          .addObject()
          .put("block_id_flag", key.isPresent() ? VerifiedHeader.FOR_THE_BLOCK : 1)
          .put("validator_address", member.key().address().hex())
          .put("timestamp", signedHeader.at("/header/time").asText())
          .put("signature", key.map(signer -> signer.sign(vote).base64()).orElse(null));
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body =
          answer(Json.parse(exchange.getRequestBody().readAllBytes())).toString().getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private JsonNode answer(JsonNode request) {
    ObjectNode reply = Json.object();
    try {
      reply.set(
          "result",
          lie.apply(
              new Call(
                  request.path("method").asText(),
                  request.path("params").deepCopy(),
                  rpcOf(honest))));
    } catch (NodeFailure e) {
      reply.putObject("error").put("data", e.getMessage());
    }
    return reply;
  }

  @Override
  public void close() {
    stop.run();
  }
}
