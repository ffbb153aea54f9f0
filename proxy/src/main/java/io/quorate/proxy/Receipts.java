package io.quorate.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.ReceiptWire;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.files.Sealed;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes receipts and checks them. Both ask a snapshot the same question: one a node's, the other
 * one that has only the receipt's pages.
 */
public final class Receipts {
  public static final Sealed.Form FORM = new Sealed.Form("receipt", 1);

  /** A chain's trust root, and from which header on a verdict rules it out. */
  public record Anchor(Trust root, long firstFalseHeader) {}

  private Receipts() {}

  public static JsonNode ofValues(Proxy proxy, Snapshot state, List<KeyPath> keys) {
    return make(
        proxy,
        state,
        ReceiptWire.Receipt.newBuilder()
            .setValues(
                ReceiptWire.Values.newBuilder()
                    .addAllKeys(keys.stream().map(KeyPath::toString).toList())));
  }

  public static JsonNode ofListing(Proxy proxy, Snapshot state, KeyPath key, boolean recursive) {
    return make(
        proxy,
        state,
        ReceiptWire.Receipt.newBuilder()
            .setListing(
                ReceiptWire.Listing.newBuilder().setKey(key.toString()).setRecursive(recursive)));
  }

  /** Takes the command if the caller has it. Otherwise it is read from its block. */
  public static JsonNode ofWrite(
      Proxy proxy, Snapshot state, CommandId id, @Nullable Command known) {
    var write = ReceiptWire.Write.newBuilder().setId(id.toString());
    if (state.fate(id.envelope()) instanceof Fate.Ran ran) {
      List<Bytes> outcomes = ran.record().outcomes().stream().map(Outcome::encode).toList();
      write
          .setOutcome(ran.record().outcome(id).encode().toByteString())
          .addAllPath(Merkle.path(outcomes, id.index()).stream().map(Hash::toByteString).toList())
          .setCommand(
              (known != null ? known : commandIn(proxy.block(ran.record().height()), id))
                  .encode()
                  .toByteString());
    }
    return make(proxy, state, ReceiptWire.Receipt.newBuilder().setWrite(write));
  }

  /** Returns the receipt in a gateway's answer, or else the JSON itself. */
  public static JsonNode within(JsonNode json) {
    return FORM.isOf(json.path("receipt")) ? json.path("receipt") : json;
  }

  /**
   * Returns what the receipt proves. It asks no node and no clock.
   *
   * @param firstFalseHeader from which header on a verdict rules the chain out
   */
  public static ObjectNode verify(JsonNode file, Trust root, long firstFalseHeader) {
    return verify(file, chainId -> new Anchor(root, firstFalseHeader));
  }

  /** Takes what is trusted of each chain, as a receipt may be of several shards. */
  public static ObjectNode verify(JsonNode file, Function<String, Anchor> anchors) {
    Sealed sealed = Sealed.parse(file, FORM);
    ReceiptWire.Receipt receipt = evidence(sealed);
    Limits.check("The receipt", receipt.getOthersCount() + 1L, "parts", Limits.SHARDS);
    ObjectNode proved =
        together(
            Stream.concat(Stream.of(receipt), receipt.getOthersList().stream())
                .map(part -> verify(part, anchors))
                .toList());
    sealed.checkStates(proved, FORM);
    return proved;
  }

  /** Makes one receipt of those of several shards. */
  public static JsonNode join(List<JsonNode> receipts) {
    List<Sealed> parts =
        receipts.stream()
            .map(json -> Sealed.parse(Json.parse(json.toString().getBytes(UTF_8)), FORM))
            .toList();
    var all =
        evidence(parts.get(0)).toBuilder()
            .addAllOthers(parts.stream().skip(1).map(Receipts::evidence).toList())
            .build();
    Limits.check("The receipt", all.getSerializedSize(), "bytes of evidence", Limits.REPLY_BYTES);
    return new Sealed(
            together(parts.stream().map(part -> (ObjectNode) part.summary()).toList()),
            Bytes.of(all))
        .toJson(FORM);
  }

  /** Returns the statement of each shard, or the one of a single chain. */
  static Stream<JsonNode> parts(JsonNode proved) {
    return proved.has("parts") ? proved.path("parts").valueStream() : Stream.of(proved);
  }

  private static ObjectNode together(List<ObjectNode> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : Json.object().put("kind", "shards").set("parts", Json.object().arrayNode().addAll(parts));
  }

  private static ObjectNode verify(ReceiptWire.Receipt receipt, Function<String, Anchor> anchors) {
    EngineWire.Header claimed = receipt.getHeader().getSignedHeader().getHeader();
    Anchor anchor = anchors.apply(claimed.getChainId());
    Trust root = anchor.root();
    long firstFalseHeader = anchor.firstFalseHeader();
    root.checkChain(claimed);
    VerifiedHeader header =
        root.through(receipt.getHandoversList(), claimed.getHeight(), handover -> {})
            .verify(receipt.getHeader());
    if (header.height() >= firstFalseHeader) {
      throw new VerificationException(
          Rule.NOT_CONVICTED,
          "The receipt rests on the state after height %d, and a verified verdict shows the chain"
              + " false from height %d on.",
          header.stateHeight(),
          firstFalseHeader - 1);
    }
    return ReceiptStatement.of(
        new Snapshot(new Source.Recorded(receipt.getPagesList().iterator()), header), receipt);
  }

  private static JsonNode make(Proxy proxy, Snapshot state, ReceiptWire.Receipt.Builder receipt) {
    receipt
        .setHeader(state.header().encode())
        .addAllHandovers(
            proxy
                .nodes()
                .ask(node -> proxy.light().handoversBefore(node, state.header().height())));
    AtomicLong size = new AtomicLong();
    ObjectNode proved =
        ReceiptStatement.of(
            state.recording(
                page -> {
                  Limits.check(
                      "The receipt",
                      size.addAndGet(page.getSerializedSize()),
                      "bytes of proofs or more",
                      Limits.RECEIPT_PROOF_BYTES);
                  receipt.addPages(page);
                }),
            receipt.build());
    return new Sealed(proved, Bytes.of(receipt.build())).toJson(FORM);
  }

  private static ReceiptWire.Receipt evidence(Sealed sealed) {
    Limits.check("The receipt", sealed.evidence().size(), "bytes of evidence", Limits.REPLY_BYTES);
    var receipt = Messages.parse(ReceiptWire.Receipt.parser(), sealed.evidence(), "receipt");
    if (!Bytes.of(receipt).equals(sealed.evidence())) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The receipt's evidence is not in canonical form.");
    }
    return receipt;
  }

  private static Command commandIn(SignedBlock block, CommandId id) {
    return block
        .envelope(id.envelope())
        .map(envelope -> envelope.commands().get(id.index()))
        .orElseThrow(
            () ->
                new VerificationException(
                    Rule.BLOCK_CONTENT,
                    "The signed block %d does not hold the transaction.",
                    block.header().height()));
  }
}
