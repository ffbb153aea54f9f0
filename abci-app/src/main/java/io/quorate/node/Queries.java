package io.quorate.node;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.quorate.abci.Abci;
import io.quorate.machine.Lanes;
import io.quorate.monitor.Claims;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.DiffPage;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.QueryProtocol;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.store.Store;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Answers {@code /abci_query}: a client's ranges and read indexes, a monitor's request for a claim,
 * and a plain key for people with curl.
 */
record Queries(
    Claims claims,
    Handovers handovers,
    Retention retention,
    Lanes lanes,
    ReadIndexService readIndexes,
    Supplier<Optional<NodeAddress>> judge) {
  private static final String PROOF_TYPE = "quorate:trie:1";

  Abci.QueryReply answer(Abci.Query request) {
    Store store = claims.store();
    try {
      // Without data, any path is a plain key.
      String path = request.getData().isEmpty() ? "" : request.getPath().toStringUtf8();
      if (path.equals(QueryProtocol.READ_INDEX_PATH)) {
        return value(
            Bytes.of(readIndexes.answer(QueryWire.ReadIndexQuery.parseFrom(request.getData()))));
      }
      if (path.equals(QueryProtocol.JUDGE_PATH)) {
        return value(Bytes.utf8(judge.get().map(NodeAddress::toString).orElse("")));
      }
      if (path.equals(QueryProtocol.LANES_PATH)) {
        return value(Bytes.of(lanes.report()));
      }
      if (path.equals(QueryProtocol.HANDOVERS_PATH)) {
        return value(
            Bytes.of(handovers.from(QueryWire.Query.parseFrom(request.getData()).getHeight())));
      }
      if (path.equals(QueryProtocol.CLAIM_PATH)) {
        return claim(QueryWire.Query.parseFrom(request.getData()).getHeight());
      }
      if (path.equals(QueryProtocol.DIFF_PATH)) {
        return diff(QueryWire.DiffQuery.parseFrom(request.getData()));
      }
      if (path.equals(QueryProtocol.PATH) || path.equals(QueryProtocol.REVERSE_PATH)) {
        QueryWire.Query query = QueryWire.Query.parseFrom(request.getData());
        PageQuery asked = PageQuery.decode(query);
        Function<Trie, Abci.QueryReply.Builder> page =
            trie ->
                Abci.QueryReply.newBuilder().setValue(Recorder.prove(trie, asked).toByteString());
        return at(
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
          request.getHeight() != 0,
          request.getHeight(),
          state -> plain(state, key, request.getProve()));
    } catch (NodeFailure e) {
      return refusal(QueryProtocol.NOT_YET, String.valueOf(e.getMessage()));
    } catch (InputException | InvalidProtocolBufferException e) {
      return refusal(QueryProtocol.MALFORMED, String.valueOf(e.getMessage()));
    }
  }

  private Abci.QueryReply diff(QueryWire.DiffQuery query) {
    Range range = Range.decode(query.getRange());
    return at(
        true,
        query.getBefore(),
        before ->
            at(
                true,
                query.getAfter(),
                after -> value(Bytes.of(DiffPage.prove(before, after, range))).toBuilder())
                .toBuilder());
  }

  private Abci.QueryReply claim(long asked) {
    return claims
        .store()
        .newest()
        .map(newest -> Math.min(asked, newest.height()))
        .flatMap(height -> retention.read(claims.store(), height, () -> claims.at(height)))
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

  private Abci.QueryReply at(
      boolean pinned, long asked, Function<Trie, Abci.QueryReply.Builder> answer) {
    Store store = claims.store();
    Optional<Store.Version> newest = store.newest();
    if (newest.isEmpty() || (pinned && asked > newest.get().height())) {
      return refusal(QueryProtocol.NOT_YET, "This node has not reached height " + asked + ".");
    }
    long height = pinned ? asked : newest.get().height();
    return retention
        .read(
            store,
            height,
            () ->
                store
                    .at(height)
                    .map(version -> answer.apply(version.state()).setHeight(height).build()))
        .orElseGet(
            () -> {
              long earliest = store.oldestHeight().orElse(0);
              return refusal(
                      QueryProtocol.NOT_KEPT,
                      "This node keeps the heights from " + earliest + " on, not " + height + ".")
                  .toBuilder()
                  .setHeight(earliest)
                  .build();
            });
  }

  private static Abci.QueryReply.Builder plain(Trie state, KeyPath key, boolean prove) {
    var reply = Abci.QueryReply.newBuilder().setKey(ByteString.copyFromUtf8(key.toString()));
    Leaf leaf = state.find(key.key());
    HeldValue held = Entry.of(leaf).value();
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

  private static Abci.QueryReply value(Bytes answer) {
    return Abci.QueryReply.newBuilder().setValue(answer.toByteString()).build();
  }

  private static Abci.QueryReply refusal(int code, String why) {
    return Abci.QueryReply.newBuilder().setCode(code).setLog(why).build();
  }
}
