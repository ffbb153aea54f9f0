package io.quorate.acceptance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rule;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ReceiptWire;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * One way to spoil a good receipt, with the rule that must object. Each leaves a digest that fits,
 * unless it says otherwise.
 */
record Forgery(String name, Rule rule, Consumer<ObjectNode> edit) {
  static final List<Forgery> OF_ANY_KIND =
      List.of(
          new Forgery(
              "other-time",
              Rule.FOLLOWS_FROM_EVIDENCE,
              json -> json.findParent("time").put("time", "2020-01-01T00:00:00Z")),
          of(
              "other-hash-in-proof",
              Rule.PROOF_ROOT,
              receipt -> receipt.setPages(0, withOtherHash(receipt.getPages(0)))),
          of(
              "page-missing",
              Rule.PROOF_COMPLETE,
              receipt -> receipt.removePages(receipt.getPagesCount() - 1)),
          of("spare-page", Rule.WELL_FORMED, receipt -> receipt.addPages(receipt.getPages(0))));

  static final List<Forgery> OF_THE_FILE =
      List.of(
          new Forgery(
              "other-digest",
              Rule.FOLLOWS_FROM_EVIDENCE,
              json -> json.put("digest", "0".repeat(64))),
          new Forgery(
              "not-base64", Rule.FOLLOWS_FROM_EVIDENCE, json -> json.put("evidence", "not base64")),
          new Forgery("added-field", Rule.FOLLOWS_FROM_EVIDENCE, json -> json.put("paid", true)),
          new Forgery(
              "number-as-text",
              Rule.FOLLOWS_FROM_EVIDENCE,
              json -> json.put("height", json.path("height").asText())),
          new Forgery(
              "number-with-fraction",
              Rule.FOLLOWS_FROM_EVIDENCE,
              json -> json.put("height", json.path("height").asDouble())),
          new Forgery(
              "other-version",
              Rule.WELL_FORMED,
              json -> json.put("version", 3 - json.path("version").asInt())),
          new Forgery(
              "unknown-field",
              Rule.WELL_FORMED,
              json -> seal(json, Json.base64(json, "evidence").append(Bytes.fromHex("f80701")))),
          new Forgery(
              "cut-short",
              Rule.WELL_FORMED,
              json -> seal(json, Json.base64(json, "evidence").slice(0, 300))),
          of("no-question", Rule.WELL_FORMED, ReceiptWire.Receipt.Builder::clearQuestion),
          of(
              "spare-header",
              Rule.WELL_FORMED,
              receipt -> receipt.addOtherHeaders(receipt.getHeader())),
          of(
              "spare-handover",
              Rule.WELL_FORMED,
              receipt -> receipt.addHandovers(receipt.getHeader())),
          of(
              "spare-attachment",
              Rule.WELL_FORMED,
              receipt ->
                  receipt.setPages(
                      0,
                      receipt.getPages(0).toBuilder()
                          .addAttachments(
                              QueryWire.Attachment.newBuilder()
                                  .setKey(ByteString.copyFromUtf8("x"))
                                  .setContent(ByteString.copyFromUtf8("PAID"))))),
          ofHeader("other-chain", Rule.SAME_CHAIN, header -> header.setChainId("another")),
          ofHeader(
              "other-root",
              Rule.COMMIT_MATCHES_HEADER,
              header -> header.setAppHash(header.getDataHash())),
          of(
              "other-power",
              Rule.KNOWN_VALIDATORS,
              receipt ->
                  receipt.setHeader(
                      receipt.getHeader().toBuilder()
                          .setValidators(
                              0,
                              receipt.getHeader().getValidators(0).toBuilder().setPower(1_000)))),
          ofCommit("vote-missing", Rule.ONE_VOTE_EACH, commit -> commit.removePrecommits(0)),
          ofCommit(
              "one-signer-for-all",
              Rule.ONE_VOTE_EACH,
              commit -> {
                EngineWire.Precommit vote =
                    commit.getPrecommitsList().stream()
                        .filter(one -> one.getFlag() == VerifiedHeader.FOR_THE_BLOCK)
                        .findFirst()
                        .orElseThrow();
                IntStream.range(0, commit.getPrecommitsCount())
                    .forEach(i -> commit.setPrecommits(i, vote));
              }),
          ofCommit(
              "two-bad-signatures",
              Rule.QUORUM,
              commit ->
                  IntStream.range(0, 2)
                      .forEach(
                          i ->
                              commit.setPrecommits(
                                  i,
                                  commit.getPrecommits(i).toBuilder()
                                      .setSignature(ByteString.copyFrom(new byte[64]))))),
          ofCommit("other-round", Rule.QUORUM, commit -> commit.setRound(commit.getRound() + 1)));

  static Forgery of(String name, Rule rule, Consumer<ReceiptWire.Receipt.Builder> edit) {
    return new Forgery(
        name,
        rule,
        json -> {
          var receipt = evidence(json).toBuilder();
          edit.accept(receipt);
          seal(json, Bytes.of(receipt.build()));
        });
  }

  static ReceiptWire.Receipt evidence(JsonNode json) {
    return Messages.parse(ReceiptWire.Receipt.parser(), Json.base64(json, "evidence"), "receipt");
  }

  static void seal(ObjectNode json, Bytes evidence) {
    json.put("digest", Hash.of(evidence).toString()).put("evidence", evidence.base64());
  }

  ObjectNode of(JsonNode good) {
    ObjectNode forged = good.deepCopy();
    edit.accept(forged);
    return forged;
  }

  private static Forgery ofHeader(
      String name, Rule rule, Consumer<EngineWire.Header.Builder> edit) {
    return ofSigned(
        name,
        rule,
        signed -> {
          var header = signed.getHeader().toBuilder();
          edit.accept(header);
          signed.setHeader(header);
        });
  }

  private static Forgery ofCommit(
      String name, Rule rule, Consumer<EngineWire.Commit.Builder> edit) {
    return ofSigned(
        name,
        rule,
        signed -> {
          var commit = signed.getCommit().toBuilder();
          edit.accept(commit);
          signed.setCommit(commit);
        });
  }

  private static Forgery ofSigned(
      String name, Rule rule, Consumer<EngineWire.SignedHeader.Builder> edit) {
    return of(
        name,
        rule,
        receipt -> {
          var signed = receipt.getHeader().getSignedHeader().toBuilder();
          edit.accept(signed);
          receipt.setHeader(receipt.getHeader().toBuilder().setSignedHeader(signed));
        });
  }

  /** A proof ends with a hash or with a record, and either is hashed. */
  private static QueryWire.Proof withOtherHash(QueryWire.Proof page) {
    byte[] nodes = page.getNodes().toByteArray();
    nodes[nodes.length - 1] ^= 1;
    return page.toBuilder().setNodes(ByteString.copyFrom(nodes)).build();
  }
}
