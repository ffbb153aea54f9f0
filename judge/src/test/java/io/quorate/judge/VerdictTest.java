package io.quorate.judge;

import static io.quorate.judge.Stage.TRUST;
import static io.quorate.judge.Stage.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.quorate.evidence.EvidenceFile;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.trie.Comparison;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ReceiptWire;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.VerdictFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerdictTest {
  private final Stage stage = Stage.at(5);

  @TempDir Path folder;

  @Test
  void anyOfTheThreeOutputsConvictsTheQuorumThatSignsItWrong() {
    Outputs right = stage.right();
    Hash other = Hash.of(Bytes.EMPTY);
    for (Outputs wrong :
        List.of(
            new Outputs(other, right.results(), right.nextValidators()),
            new Outputs(right.appHash(), other, right.nextValidators()),
            new Outputs(right.appHash(), right.results(), other))) {
      assertThat(gist(stage.evidence().addNext(stage.next(wrong, 2, 3, 4))))
          .isEqualTo("faulty-quorum node2 node3 node4");
    }
  }

  @Test
  void headsAreNotCounted() {
    var unanimous =
        stage
            .evidence()
            .addNext(stage.next(stage.wrong(), 1, 2, 3, 4))
            .addAllClaims(stage.claims(stage.wrong(), 1, 2, 3, 4));
    assertThat(gist(unanimous)).isEqualTo("faulty-quorum node1 node2 node3 node4");
    assertThat(gist(unanimous.clearReadProof())).isEqualTo("undecided");
  }

  @Test
  void oneWrongNodeIsAMinorityUnlessTheOthersCannotGoOn() {
    var evidence =
        stage
            .evidence()
            .addAllClaims(stage.claims(stage.wrong(), 4))
            .addAllClaims(stage.claims(stage.right(), 1, 2));
    assertThat(gist(evidence)).isEqualTo("faulty-minority node4");
    assertThat(gist(evidence.addAlarms(stage.alarm(1, false, 3)))).isEqualTo("split node4");
  }

  @Test
  void silenceIsNeverGuilt() {
    assertThat(gist(stage.evidence().addAlarms(stage.alarm(1, false, 3, 4))))
        .isEqualTo("unreachable");
    assertThat(gist(stage.evidence().addAlarms(stage.alarm(1, false, 4)))).isEqualTo("undecided");
  }

  @Test
  void anAccusationOfARightHeaderIsFalse() {
    var evidence =
        stage
            .evidence()
            .addNext(stage.next(stage.right(), 1, 2, 3))
            .addAlarms(stage.alarm(9, true));
    assertThat(gist(evidence)).isEqualTo("false-accusation");
    assertThat(gist(evidence.addAllClaims(stage.claims(stage.wrong(), 9))))
        .isEqualTo("false-accusation " + key(9).publicKey());
  }

  @Test
  void aClaimOrAHeaderCannotBeTurnedAgainstAnotherBlock() {
    Stage other = new Stage(stage.before, 5, List.of(Bytes.utf8("a=2")));
    var evidence =
        stage
            .evidence()
            .addAllClaims(other.claims(other.right(), 1))
            .clearNext()
            .addNext(other.next(other.right(), 1, 2, 3));
    for (BlockRef ref :
        List.of(
            new BlockRef("elsewhere", 5, stage.ref.hash()),
            new BlockRef(Stage.CHAIN, 6, stage.ref.hash()))) {
      evidence.addClaims(Claim.sign(ref, stage.wrong(), key(2)).signed());
    }
    evidence
        .addClaims(stage.alarm(3, true))
        .addClaims(
            stage.claims(stage.wrong(), 9).get(0).toBuilder()
                .setSigner(key(4).publicKey().toByteString()));
    assertThat(gist(evidence)).isEqualTo("undecided");
  }

  @Test
  void noChangedByteOfTheReadProofOrTheBlockConvictsAnHonestQuorum() {
    var evidence =
        stage
            .evidence()
            .addNext(stage.next(stage.right(), 1, 2, 3))
            .addAlarms(stage.alarm(4, true));
    byte[] readProof = stage.honest.readProof().toByteArray();
    Set<String> found = new HashSet<>();
    for (int i = 0; i < readProof.length; i++) {
      byte[] changed = readProof.clone();
      changed[i] = (byte) (changed[i] ^ (1 << i % 8));
      try {
        found.add(gist(evidence.clone().setReadProof(QueryWire.Proof.parseFrom(changed))));
      } catch (InvalidProtocolBufferException e) {
        found.add("malformed");
      }
    }
    assertThat(found).containsOnly("undecided", "malformed");
    assertThat(
            gist(
                evidence
                    .clone()
                    .setReadProof(stage.honest.readProof().toBuilder().clearAttachments())))
        .isEqualTo("undecided");
    assertThat(gist(evidence.clone().addTransactions(ByteString.copyFromUtf8("a=2"))))
        .isEqualTo("undecided");
    assertThat(gist(evidence)).isEqualTo("false-accusation");
  }

  @Test
  void theOtherSidesStateShowsTheCommandAndTheKeys() {
    JsonNode summary = reach(withStates(stage)).summary();
    assertThat(summary.path("differingCommand"))
        .hasToString("{\"transaction\":1,\"index\":1,\"text\":\"wrong=\\\"7\\\"\"}");
    assertThat(summary.path("differingKeys")).hasToString("[\"wrong/forged\"]");

    Stage plain = new Stage(stage.before, 5, List.of(Bytes.utf8("a=7"), Bytes.utf8("wrong=7")));
    assertThat(reach(withStates(plain)).summary().at("/differingCommand/transaction").asInt())
        .as("plain text has no record")
        .isEqualTo(1);
    assertThat(
            reach(withStates(stage).clearStates().addAllStates(withStates(plain).getStatesList()))
                .summary()
                .has("differingKeys"))
        .isFalse();
  }

  @Test
  void aForkConvictsThoseWhoSignedBothHeadersInOneRound() {
    EngineWire.Header rival = stage.header.toBuilder().clearDataHash().build();
    Verdict fork =
        reach(stage.evidence().setRival(Stage.signed(rival, Stage.ROSTER.set(), 0, 2, 3, 4)));
    assertThat(Stage.gist(fork.summary())).isEqualTo("fork node2 node3");
    assertThat(fork.firstFalseHeader()).isEqualTo(5);
    assertThat(gist(stage.evidence().setRival(Stage.signed(rival, Stage.ROSTER.set(), 1, 2, 3, 4))))
        .isEqualTo("fork");
    assertThat(gist(stage.evidence().setRival(Stage.signed(rival, Stage.ROSTER.set(), 0, 3, 4))))
        .isEqualTo("undecided");
    assertThat(
            gist(
                stage
                    .evidence()
                    .setRival(Stage.signed(stage.header, Stage.ROSTER.set(), 0, 2, 3, 4))))
        .isEqualTo("undecided");
  }

  @Test
  void twoVotesConflictOnlyInOneStep() {
    var nil =
        EngineWire.CanonicalVote.newBuilder()
            .setChainId(Stage.CHAIN)
            .setHeight(5)
            .setType(EngineHashes.PREVOTE)
            .build();
    var block =
        nil.toBuilder()
            .setBlockId(EngineWire.BlockId.newBuilder().setHash(stage.ref.hash().toByteString()))
            .build();
    assertThat(gist(votes(nil, block))).isEqualTo("double-signing node2");
    assertThat(
            List.of(
                block.toBuilder().setRound(1),
                block.toBuilder().setHeight(6),
                block.toBuilder().setChainId("elsewhere"),
                block.toBuilder().setType(EngineHashes.PRECOMMIT),
                nil.toBuilder().setTime(stage.header.getTime())))
        .extracting(other -> gist(votes(nil, other.build())))
        .containsOnly("undecided");
  }

  @Test
  void trustReachesTheBlockOnlyThroughItsHandovers() {
    ValidatorSet founders = Stage.set(5, 6);
    Trust root = Trust.startingAt(Stage.CHAIN, 1, founders.hash());
    var evidence = stage.evidence().addNext(stage.next(stage.wrong(), 2, 3, 4));
    assertThatExceptionOfType(VerificationException.class)
        .isThrownBy(() -> Verdict.reach(root, evidence.build(), anyone -> true))
        .withMessageContaining("no handover");
    evidence.addHandovers(
        Stage.signed(
            Stage.header(2).setValidatorsHash(founders.hash().toByteString()).build(),
            founders,
            0,
            5,
            6));
    assertThat(
            VerdictFile.of(Verdict.reach(root, evidence.build(), anyone -> true))
                .verify(root)
                .kind())
        .isEqualTo(VerdictKind.FAULTY_QUORUM);
  }

  @Test
  void soDoesItReachAReceipt() {
    ValidatorSet founders = Stage.set(5, 6);
    Trust root = Trust.startingAt(Stage.CHAIN, 1, founders.hash());
    Bytes key = KeyPath.parse("a").key();
    var receipt =
        ReceiptWire.Receipt.newBuilder()
            .setHeader(canonical(stage.bare().getBlock()))
            .setValues(ReceiptWire.Values.newBuilder().addKeys("a"))
            .addPages(Recorder.prove(stage.before, Ranges.ofKeys(List.of(key)), true, 10));
    ObjectNode stated =
        Json.object()
            .put("chain", Stage.CHAIN)
            .put("height", 4)
            .put("time", Stage.TIME.toString())
            .put("kind", "values");
    stated.putArray("values").addObject().put("key", "a").put("value", "1").put("writtenAt", 1);
    stated
        .putObject("provedUnder")
        .put("header", 5)
        .put("hash", stage.ref.hash().toString())
        .put("root", stage.before.hash().toString())
        .put("signers", 3)
        .put("validators", 4);
    Supplier<JsonNode> verified =
        () ->
            Receipts.verify(
                new EvidenceFile(stated, Bytes.of(receipt.build())).toJson(Receipts.FORM),
                root,
                Long.MAX_VALUE);

    assertThatExceptionOfType(VerificationException.class)
        .isThrownBy(verified::get)
        .withMessageContaining("no handover");
    receipt.addHandovers(
        canonical(
            Stage.signed(
                Stage.header(2).setValidatorsHash(founders.hash().toByteString()).build(),
                founders,
                0,
                5,
                6)));
    assertThat(verified.get().at("/values/0/value").asText()).isEqualTo("1");
  }

  private static EngineWire.LightBlock canonical(EngineWire.LightBlock block) {
    return Trust.startingAt(Stage.CHAIN, 1, ValidatorSet.of(block).hash())
        .verify(block)
        .canonical();
  }

  @Test
  void aVerdictFileFailsIfAnyPartIsChanged() throws IOException {
    Path file = folder.resolve("verdict.json");
    VerdictFile whole = VerdictFile.of(reach(withStates(stage)));
    Disk.write(file, whole::writeTo);
    assertThat(VerdictFiles.read(file).verify(TRUST).convicted()).hasSize(3);

    String text = Files.readString(file);
    var words = Pattern.compile("[A-Za-z0-9]{1,64}").matcher(text).results().toList();
    assertThat(words).hasSizeGreaterThan(100);
    for (var word : words) {
      int at = word.end() - 1;
      Files.writeString(
          file,
          text.substring(0, at) + (text.charAt(at) == '7' ? '8' : '7') + text.substring(at + 1));
      assertThatThrownBy(() -> VerdictFiles.read(file).verify(TRUST), "changed %s", word.group())
          .isInstanceOfAny(VerificationException.class, InputException.class);
    }
    var forged =
        new VerdictFile(
            whole.summary(),
            EvidenceCodec.encode(
                withStates(stage).clearNext().addNext(stage.next(stage.right(), 2, 3, 4)).build()));
    assertThatExceptionOfType(VerificationException.class)
        .as("under a fitting digest")
        .isThrownBy(() -> forged.verify(TRUST));
  }

  @Test
  void manyEmptyPartsAreRefusedBeforeTheyFillTheHeap() {
    for (String part : List.of("1a00", "3200")) {
      Bytes report = Bytes.utf8("\0QEV\1").append(Bytes.fromHex(part.repeat(4_000_000)));
      assertThatExceptionOfType(InputException.class)
          .isThrownBy(() -> EvidenceCodec.decode(report))
          .withMessageContaining("the limit is");
    }
  }

  private DisputeWire.Evidence.Builder votes(
      EngineWire.CanonicalVote first, EngineWire.CanonicalVote second) {
    Function<EngineWire.CanonicalVote, DisputeWire.SignedVote> sign =
        vote ->
            DisputeWire.SignedVote.newBuilder()
                .setVote(vote)
                .setSignature(key(2).sign(EngineHashes.vote(vote)).toByteString())
                .build();
    return stage
        .evidence()
        .addDoubleVotes(
            DisputeWire.DoubleVote.newBuilder()
                .setSigner(key(2).publicKey().toByteString())
                .setFirst(sign.apply(first))
                .setSecond(sign.apply(second)));
  }

  private static DisputeWire.Evidence.Builder withStates(Stage stage) {
    return stage
        .evidence()
        .addNext(stage.next(stage.wrong(), 2, 3, 4))
        .addAllStates(
            Comparison.explore(
                stage.honest.executed().state(), key -> stage.drilled.state(), key -> true));
  }

  private static Verdict reach(DisputeWire.Evidence.Builder evidence) {
    return Verdict.reach(TRUST, evidence.build(), anyone -> true);
  }

  /** Also checks that the verdict follows from the evidence that it keeps. */
  private static String gist(DisputeWire.Evidence.Builder evidence) {
    return Stage.gist(VerdictFile.of(reach(evidence)).verify(TRUST).summary());
  }
}
