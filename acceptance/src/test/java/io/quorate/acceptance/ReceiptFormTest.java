package io.quorate.acceptance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ReceiptWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One fact under one header has one receipt. Each story pads a frozen one, and gives it a fitting
 * digest.
 */
class ReceiptFormTest {
  private static final Path FROZEN = User.CHECKOUT.resolve("acceptance/src/test/resources/frozen");
  private static final Bytes UNKNOWN_FIELD = Bytes.fromHex("f80701");

  private final User user = new User("receipt-form");

  enum Padding {
    UNKNOWN_FIELD_AT_THE_TOP(
        "values", receipt -> padded(receipt.build(), ReceiptWire.Receipt.parser()).toBuilder()),
    UNKNOWN_FIELD_IN_THE_QUESTION(
        "values",
        receipt -> receipt.setValues(padded(receipt.getValues(), ReceiptWire.Values.parser()))),
    UNKNOWN_FIELD_IN_A_PAGE(
        "listing",
        receipt -> receipt.setPages(0, padded(receipt.getPages(0), QueryWire.Proof.parser()))),
    UNKNOWN_FIELD_IN_THE_HEADER(
        "write",
        receipt ->
            receipt.setHeader(
                receipt.getHeader().toBuilder()
                    .setSignedHeader(
                        receipt.getHeader().getSignedHeader().toBuilder()
                            .setHeader(
                                padded(
                                    receipt.getHeader().getSignedHeader().getHeader(),
                                    EngineWire.Header.parser()))))),
    A_SPARE_PAGE("values", receipt -> receipt.addPages(receipt.getPages(0))),
    A_SPARE_ATTACHMENT(
        "listing",
        receipt ->
            receipt.setPages(
                0,
                receipt.getPages(0).toBuilder()
                    .addAttachments(
                        QueryWire.Attachment.newBuilder()
                            .setKey(ByteString.copyFromUtf8("x"))
                            .setContent(ByteString.copyFromUtf8("PAID"))))),
    A_SPARE_HANDOVER("write", receipt -> receipt.addHandovers(receipt.getHeader())),
    A_HANDOVER_FROM_BEFORE_THE_GENESIS(
        "write", receipt -> receipt.addHandovers(selfSignedHandover(receipt.getHeader()))),
    A_KEY_SPELLED_OTHERWISE(
        "values",
        receipt ->
            receipt.setValues(
                receipt.getValues().toBuilder().setKeys(0, "/" + receipt.getValues().getKeys(0)))),
    A_COMMAND_THAT_NEVER_RAN(
        "never",
        receipt ->
            receipt.setWrite(
                receipt.getWrite().toBuilder().setCommand(ByteString.copyFromUtf8("pay"))));

    final String sample;

    @SuppressWarnings("ImmutableEnumChecker") // These lambdas have no state.
    final UnaryOperator<ReceiptWire.Receipt.Builder> edit;

    Padding(String sample, UnaryOperator<ReceiptWire.Receipt.Builder> edit) {
      this.sample = sample;
      this.edit = edit;
    }
  }

  @ParameterizedTest
  @EnumSource(Padding.class)
  void nothingCanBeAdded(Padding padding) {
    EvidenceFile sealed = sample(padding.sample);
    verify(
            new EvidenceFile(
                    sealed.summary(), Bytes.of(padding.edit.apply(evidence(sealed)).build()))
                .toJson(Receipts.FORM)
                .toString())
        .exits(4);
  }

  @Test
  void aReceiptOfNoKeysProvesNothing() {
    EvidenceFile sealed = sample("values");
    ((ObjectNode) sealed.summary()).putArray("values");
    var empty = evidence(sealed).clearPages().setValues(ReceiptWire.Values.getDefaultInstance());
    verify(
            new EvidenceFile(sealed.summary(), Bytes.of(empty.build()))
                .toJson(Receipts.FORM)
                .toString())
        .exits(4);
  }

  @Test
  void theJsonAroundItCannotSayOtherwise() {
    String receipt = sample("values").toJson(Receipts.FORM).toString();
    verify(receipt).ok();
    verify(receipt.replaceFirst("\\{", "{\"kind\":\"listing\",")).exits(4);
    verify(
            receipt.replaceFirst(
                "\"values\",",
                "\"listing\",\"receipt\":" + Matcher.quoteReplacement(receipt) + ","))
        .exits(4);
    verify("{\"key\":\"deals/7\",\"value\":\"PAID\",\"receipt\":" + receipt + "}").exits(4);
  }

  private Output verify(String receipt) {
    Disk.write(user.file("receipt.json"), receipt);
    return user.run(
        "verify", user.file("receipt.json"), "--genesis", FROZEN.resolve("cluster/genesis.json"));
  }

  private static EvidenceFile sample(String name) {
    return JsonFile.read(
        FROZEN.resolve("receipts/" + name + ".json"),
        "receipt",
        json -> EvidenceFile.parse(json, Receipts.FORM));
  }

  private static ReceiptWire.Receipt.Builder evidence(EvidenceFile sealed) {
    return Messages.parse(ReceiptWire.Receipt.parser(), sealed.evidence(), "receipt").toBuilder();
  }

  /** Anyone can sign this: it leads from a set of their own to the genesis's. */
  private static EngineWire.LightBlock selfSignedHandover(EngineWire.LightBlock real) {
    SigningKey key = new SigningKey(Hash.of(Bytes.EMPTY).bytes());
    ValidatorSet own = new ValidatorSet(List.of(new ValidatorSet.Member(key.publicKey(), 10)));
    var header =
        real.getSignedHeader().getHeader().toBuilder()
            .setHeight(0)
            .setValidatorsHash(own.hash().toByteString())
            .build();
    var commit =
        EngineWire.Commit.newBuilder()
            .setBlockId(
                EngineWire.BlockId.newBuilder()
                    .setHash(EngineHashes.header(header).toByteString()));
    commit.addPrecommits(
        EngineWire.Precommit.newBuilder()
            .setFlag(VerifiedHeader.FOR_THE_BLOCK)
            .setValidatorAddress(key.publicKey().address().toByteString())
            .setTime(header.getTime())
            .setSignature(
                key.sign(
                        EngineHashes.precommit(
                            header.getChainId(), commit.build(), header.getTime()))
                    .toByteString()));
    return Trust.startingAt(header.getChainId(), 0, own.hash())
        .verify(
            EngineWire.SignedHeader.newBuilder().setHeader(header).setCommit(commit).build(), own)
        .canonical();
  }

  private static <T extends MessageLite> T padded(T message, Parser<T> parser) {
    return Messages.parse(parser, Bytes.of(message).append(UNKNOWN_FIELD), "message");
  }
}
