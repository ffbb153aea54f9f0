package io.quorate.proxy.rpc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.MessageLite;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.runtime.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Calls to one node, all to be done by a deadline. A reply that cannot be read throws {@link
 * InputException}.
 */
public record EngineRpc(Transport transport, NodeAddress address, Deadline deadline) {
  private static final int VALIDATORS_PER_PAGE = 100;
  private static final Pattern PRUNED =
      Pattern.compile("is not available, lowest height is ([0-9]{1,18})");

  public EngineWire.SignedHeader newestHeader() {
    return header(Json.object());
  }

  public EngineWire.SignedHeader header(long height) {
    EngineWire.SignedHeader signed = header(atHeight(height));
    if (signed.getHeader().getHeight() != height) {
      throw new VerificationException(
          Rule.ASKED_HEIGHT,
          "Asked for header %d, it gave header %d.",
          height,
          signed.getHeader().getHeight());
    }
    return signed;
  }

  public ValidatorSet validators(long height) {
    List<ValidatorSet.Member> members = new ArrayList<>();
    for (int page = 1; ; page++) {
      JsonNode reply =
          call(
              "validators",
              atHeight(height)
                  .put("page", Integer.toString(page))
                  .put("per_page", Integer.toString(VALIDATORS_PER_PAGE)));
      List<ValidatorSet.Member> more =
          Json.list(
              reply, "validators", validator -> EngineJson.validator(validator, "voting_power"));
      members.addAll(more);
      if (more.isEmpty()
          || members.size() >= Json.number(reply, "total")
          || members.size() > Limits.VALIDATORS) {
        return new ValidatorSet(members);
      }
    }
  }

  public List<Bytes> transactions(long height) {
    return Json.list(
        call("block", atHeight(height)).path("block").path("data"),
        "txs",
        tx -> Json.base64Value(tx, "txs"));
  }

  public List<EngineWire.SignedResult> results(long height) {
    return Json.list(call("block_results", atHeight(height)), "txs_results", EngineJson::result);
  }

  /** Asks for a page of the state after a block, or of the node's newest state. */
  public QueryWire.Proof prove(OptionalLong height, Ranges ranges, boolean attachments) {
    var query =
        QueryWire.Query.newBuilder().addAllRanges(ranges.encode()).setAttachments(attachments);
    height.ifPresent(query::setHeight);
    return prove(query.build());
  }

  public QueryWire.Proof prove(QueryWire.Query query) {
    return Messages.parse(
        QueryWire.Proof.parser(),
        query(query.getReverse() ? QueryProtocol.REVERSE_PATH : QueryProtocol.PATH, query),
        "reply to a query");
  }

  public QueryWire.DiffProof diff(long before, long after, Range range) {
    var query =
        QueryWire.DiffQuery.newBuilder().setBefore(before).setAfter(after).setRange(range.encode());
    return Messages.parse(
        QueryWire.DiffProof.parser(), query(QueryProtocol.DIFF_PATH, query.build()), "comparison");
  }

  /**
   * Hands over, in rising order, what the node says are the handovers from one height up to
   * another. None is verified.
   */
  public void handovers(long from, long below, Consumer<EngineWire.LightBlock> each) {
    long next = from;
    for (int count = Limits.HANDOVERS_AT_ONCE; count == Limits.HANDOVERS_AT_ONCE; ) {
      var page =
          Messages.parse(
              QueryWire.Handovers.parser(),
              query(
                  QueryProtocol.HANDOVERS_PATH,
                  QueryWire.Query.newBuilder().setHeight(next).build()),
              "list of handovers");
      count = page.getHeadersCount();
      for (EngineWire.LightBlock handover : page.getHeadersList()) {
        long height = handover.getSignedHeader().getHeader().getHeight();
        if (height < next) {
          throw new InputException("Its handovers are not in order.");
        }
        if (height >= below) {
          return;
        }
        each.accept(handover.getValidatorsCount() > 0 ? handover : lightBlock(height));
        next = height + 1;
      }
    }
  }

  EngineWire.LightBlock lightBlock(long height) {
    return EngineWire.LightBlock.newBuilder()
        .setSignedHeader(header(height))
        .addAllValidators(
            validators(height).members().stream().map(ValidatorSet.Member::encode).toList())
        .build();
  }

  /** Returns the node's claim on a height, or on its newest if it is not that far. */
  public Claim claim(long height) {
    Bytes reply =
        query(QueryProtocol.CLAIM_PATH, QueryWire.Query.newBuilder().setHeight(height).build());
    return Claim.verify(Messages.parse(DisputeWire.Signed.parser(), reply, "claim"));
  }

  /** Returns the read indexes that the node has so far: its own, or others' too. */
  public QueryWire.ReadIndexReply readIndex(Bytes nonce, QueryWire.ReadIndexQuery.Reach reach) {
    var query =
        QueryWire.ReadIndexQuery.newBuilder().setNonce(nonce.toByteString()).setReach(reach);
    return Messages.parse(
        QueryWire.ReadIndexReply.parser(),
        query(QueryProtocol.READ_INDEX_PATH, query.build()),
        "read index");
  }

  /** Returns the Judge that the node says it reports to. */
  public Optional<NodeAddress> judge() {
    return Optional.of(
            query(QueryProtocol.JUDGE_PATH, QueryWire.Query.newBuilder().setHeight(0).build())
                .text())
        .filter(address -> !address.isEmpty())
        .map(NodeAddress::parse);
  }

  public QueryWire.Lanes lanes() {
    return Messages.parse(
        QueryWire.Lanes.parser(),
        query(QueryProtocol.LANES_PATH, QueryWire.Query.newBuilder().setHeight(0).build()),
        "account of its lanes");
  }

  /**
   * Returns the pairs of votes that the engine put into a block as evidence, each with its signer's
   * address.
   */
  public List<JsonNode> duplicateVotes(long height) {
    return call("block", atHeight(height))
        .at("/block/evidence/evidence")
        .valueStream()
        .map(evidence -> evidence.path("value"))
        .filter(evidence -> evidence.has("vote_a"))
        .toList();
  }

  /**
   * Whether the engine takes part in consensus, by its own word, and is not fetching old blocks.
   */
  public boolean isFollowing() {
    JsonNode sync = call("status", Json.object()).path("sync_info");
    return !Json.flag(sync, "catching_up") && Json.number(sync, "latest_block_height") > 0;
  }

  /** Returns the ids of the engine's peers, by its own word. */
  public Set<String> peerIds() {
    return Set.copyOf(
        Json.list(
            call("net_info", Json.object()), "peers", peer -> peer.at("/node_info/id").asText()));
  }

  /** Returns how many peers the engine says that it has. */
  public long peerCount() {
    return Json.number(call("net_info", Json.object()), "n_peers");
  }

  private Bytes query(String path, MessageLite query) {
    JsonNode reply =
        call("abci_query", Json.object().put("path", path).put("data", Bytes.of(query).hex()))
            .path("response");
    // A node takes a path that it does not know for a key, and names that key in its reply.
    if (Json.base64(reply, "key").equals(Bytes.utf8(path))) {
      throw NodeFailure.outdated();
    }
    long code = Json.number(reply, "code", 0);
    if (code == QueryProtocol.NOT_KEPT && Json.number(reply, "height", 0) > 0) {
      throw NodeFailure.notKept(Json.number(reply, "height"));
    }
    if (code != 0) {
      throw new NodeFailure(
          "It says: " + Printable.brief(reply.path("log").asText()), code == QueryProtocol.NOT_YET);
    }
    return Json.base64(reply, "value");
  }

  /**
   * Hands a transaction to the mempool. Returns whether the node says that it is new. Nothing that
   * it says proves anything.
   */
  @CanIgnoreReturnValue
  public boolean broadcast(Bytes transaction) {
    JsonNode reply = send("broadcast_tx_sync", Json.object().put("tx", transaction.base64()));
    if (reply.path("error").path("data").asText().contains("tx already exists in cache")) {
      return false;
    }
    JsonNode result = resultOf(reply);
    if (Json.number(result, "code", 0) != 0) {
      throw new NodeFailure(
          "It refused the write, saying: " + Printable.brief(result.path("log").asText()), true);
    }
    return true;
  }

  /**
   * Hands over many transactions in one request, without waiting for the mempool's check of them.
   */
  public void broadcastAll(List<Bytes> transactions) {
    ArrayNode batch = Json.object().arrayNode();
    transactions.forEach(
        each -> batch.add(request("broadcast_tx_async", Json.object().put("tx", each.base64()))));
    JsonNode replies = transport.post(address, batch, deadline);
    for (JsonNode reply : replies.isArray() ? replies : List.of(replies)) {
      var unused = resultOf(reply);
    }
  }

  public JsonNode call(String method, ObjectNode parameters) {
    return resultOf(send(method, parameters));
  }

  private EngineWire.SignedHeader header(ObjectNode parameters) {
    JsonNode reply = call("commit", parameters);
    if (reply.isNull()) {
      throw new NodeFailure("It has no signed header there yet.", true);
    }
    return EngineJson.signedHeader(reply.path("signed_header"));
  }

  private JsonNode send(String method, ObjectNode parameters) {
    return transport.post(address, request(method, parameters), deadline);
  }

  private static JsonNode request(String method, ObjectNode parameters) {
    return Json.object()
        .put("jsonrpc", "2.0")
        .put("id", 1)
        .put("method", method)
        .set("params", parameters);
  }

  private static JsonNode resultOf(JsonNode reply) {
    if (reply.has("error")) {
      String said = reply.path("error").path("data").asText(reply.path("error").toString());
      Matcher pruned = PRUNED.matcher(said);
      if (pruned.find()) {
        throw NodeFailure.notKept(Long.parseLong(pruned.group(1)));
      }
      boolean passing =
          Stream.of(
                  "must be less than or equal to the current",
                  "could not find results",
                  "catching up")
              .anyMatch(said::contains);
      throw new NodeFailure("It says: " + Printable.brief(said), passing);
    }
    if (!reply.has("result")) {
      throw new NodeFailure("Its reply is not the engine's. Is that a node's RPC port?", false);
    }
    return reply.path("result");
  }

  private static ObjectNode atHeight(long height) {
    return Json.object().put("height", Long.toString(height));
  }
}
