package io.quorate.node;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.quorate.abci.Abci;
import io.quorate.monitor.Claims;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.store.Store;
import java.util.Optional;
import java.util.function.Function;

/**
 * Answers {@code /abci_query}: the proxy's ranges, a monitor's request for a claim, and a plain key
 * for people with curl.
 */
final class Queries {
  private static final String PROOF_TYPE = "quorate:trie:1";

  private Queries() {}

  static Abci.QueryReply answer(Claims claims, Abci.Query request) {
    Store store = claims.store();
    try {
      if (Bytes.of(request.getPath()).equals(Bytes.utf8(QueryProtocol.CLAIM_PATH))
          && !request.getData().isEmpty()) {
        return claim(claims, QueryWire.Query.parseFrom(request.getData()).getHeight());
      }
      if (Bytes.of(request.getPath()).equals(Bytes.utf8(QueryProtocol.PATH))
          && !request.getData().isEmpty()) {
        QueryWire.Query query = QueryWire.Query.parseFrom(request.getData());
        Ranges ranges = Ranges.decode(query.getRangesList());
        Function<Trie, Abci.QueryReply.Builder> page =
            trie ->
                Abci.QueryReply.newBuilder()
                    .setValue(
                        Recorder.prove(trie, ranges, query.getAttachments(), Limits.PAGE_LEAVES)
                            .toByteString());
        return at(
            store,
            query.hasHeight(),
            query.getHeight(),
            !query.getChanges()
                ? page
                : state ->
                    store
                        .changes(query.getHeight())
                        .map(page)
                        .orElseGet(
                            () ->
                                refusal(
                                    QueryProtocol.NOT_KEPT,
                                    "This node has no changes of block " + query.getHeight() + ".")
                                    .toBuilder()));
      }
      KeyPath key =
          KeyPath.parse(
              (request.getPath().isEmpty() ? request.getData() : request.getPath()).toStringUtf8());
      return at(
          store,
          request.getHeight() != 0,
          request.getHeight(),
          state -> plain(state, key, request.getProve()));
    } catch (InputException | InvalidProtocolBufferException e) {
      return refusal(QueryProtocol.MALFORMED, String.valueOf(e.getMessage()));
    }
  }

  private static Abci.QueryReply claim(Claims claims, long asked) {
    return claims
        .store()
        .newest()
        .flatMap(newest -> claims.at(Math.min(asked, newest.height())))
        .map(
            claim ->
                Abci.QueryReply.newBuilder()
                    .setHeight(claim.block().height())
                    .setValue(claim.signed().toByteString())
                    .build())
        .orElseGet(
            () ->
                refusal(QueryProtocol.NOT_KEPT, "This node has no claim on height " + asked + "."));
  }

  private static Abci.QueryReply at(
      Store store, boolean pinned, long height, Function<Trie, Abci.QueryReply.Builder> answer) {
    Optional<Store.Version> newest = store.newest();
    if (newest.isEmpty() || (pinned && height > newest.get().height())) {
      return refusal(QueryProtocol.NOT_YET, "This node has not reached height " + height + ".");
    }
    return (pinned ? store.at(height) : newest)
        .map(version -> answer.apply(version.state()).setHeight(version.height()).build())
        .orElseGet(
            () ->
                refusal(
                    QueryProtocol.NOT_KEPT,
                    "This node keeps the heights from "
                        + store.oldestHeight().orElseThrow()
                        + " on, not "
                        + height
                        + "."));
  }

  private static Abci.QueryReply.Builder plain(Trie state, KeyPath key, boolean prove) {
    var reply = Abci.QueryReply.newBuilder().setKey(ByteString.copyFromUtf8(key.toString()));
    Leaf leaf = state.find(key.key());
    HeldValue held = leaf == null ? null : Entry.decode(leaf.record()).value();
    if (held == null) {
      reply
          .setCode(QueryProtocol.ABSENT)
          .setLog(Failure.of(Code.ABSENT, key.toString(), 0).message());
    } else {
      Bytes value = held.read(() -> state.attachment(requireNonNull(leaf)));
      reply.setValue(value.toByteString()).setInfo(Printable.brief(value.text()));
    }
    if (prove) {
      reply.setProofOps(
          Abci.ProofOps.newBuilder()
              .addOps(
                  Abci.ProofOp.newBuilder()
                      .setType(PROOF_TYPE)
                      .setKey(key.key().toByteString())
                      .setData(
                          Recorder.prove(
                                  state,
                                  Ranges.of(Range.only(key.key())),
                                  false,
                                  Limits.PAGE_LEAVES)
                              .getNodes())));
    }
    return reply;
  }

  private static Abci.QueryReply refusal(int code, String why) {
    return Abci.QueryReply.newBuilder().setCode(code).setLog(why).build();
  }
}
