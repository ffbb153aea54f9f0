package io.quorate.protocol.light;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.wire.EngineWire;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrustTest {
  private static final List<SigningKey> KEYS =
      IntStream.range(0, 8)
          .mapToObj(i -> new SigningKey(Hash.of(Bytes.utf8("validator" + i)).bytes()))
          .toList();
  private static final ValidatorSet FIRST = set(0, 3);
  private static final ValidatorSet SECOND = set(3, 7);
  private static final Trust TRUST = Trust.startingAt("chain", 5, FIRST.hash());

  @Test
  void needsMoreThanTwoThirds() {
    assertThat(TRUST.verify(signed(header(9, FIRST, FIRST), FIRST, 3), FIRST).signers()).hasSize(3);
    assertBreaks(Rule.QUORUM, TRUST, signed(header(9, FIRST, FIRST), FIRST, 2), FIRST);
  }

  @Test
  void aBadSignatureCountsAsAbsent() {
    Trust trust = Trust.startingAt("chain", 1, SECOND.hash());
    var signed = signed(header(9, SECOND, SECOND), SECOND, 4).toBuilder();
    spoil(signed, 0);
    assertThat(trust.verify(signed.build(), SECOND).signers())
        .isEqualTo(SECOND.members().subList(1, 4));
    spoil(signed, 1);
    assertBreaks(Rule.QUORUM, trust, signed.build(), SECOND);
  }

  @Test
  void aNewSetSignsFromTheHeightAfterItsHandover() {
    assertBreaks(
        Rule.KNOWN_VALIDATORS, TRUST, signed(header(10, SECOND, SECOND), SECOND, 4), SECOND);
    Trust later = TRUST.after(TRUST.verify(signed(header(9, FIRST, SECOND), FIRST, 3), FIRST));
    assertThat(later.verify(signed(header(10, SECOND, SECOND), SECOND, 3), SECOND).height())
        .isEqualTo(10);
    assertBreaks(
        Rule.KNOWN_VALIDATORS, later, signed(header(9, SECOND, SECOND), SECOND, 4), SECOND);
    assertBreaks(Rule.KNOWN_VALIDATORS, later, signed(header(10, FIRST, FIRST), FIRST, 3), FIRST);
  }

  @Test
  void theMembersMustBeThoseThatTheHeaderNames() {
    assertBreaks(Rule.KNOWN_VALIDATORS, TRUST, signed(header(9, FIRST, FIRST), SECOND, 4), SECOND);
  }

  @Test
  void nothingIsKnownBeforeTheRoot() {
    assertBreaks(Rule.KNOWN_VALIDATORS, TRUST, signed(header(4, FIRST, FIRST), FIRST, 3), FIRST);
  }

  @Test
  void signaturesBindTheWholeHeader() {
    var signed = signed(header(9, FIRST, FIRST), FIRST, 3);
    assertBreaks(
        Rule.COMMIT_MATCHES_HEADER,
        TRUST,
        signed.toBuilder()
            .setHeader(signed.getHeader().toBuilder().setAppHash(FIRST.hash().toByteString()))
            .build(),
        FIRST);
  }

  @Test
  void aHeaderIsFreshOnlyNearTheClock() {
    VerifiedHeader header = TRUST.verify(signed(header(9, FIRST, FIRST), FIRST, 3), FIRST);
    Duration minute = Duration.ofMinutes(1);
    header.checkFresh(header.time().plus(minute), minute);
    assertThatThrownBy(() -> header.checkFresh(header.time().plusSeconds(61), minute))
        .hasMessageContaining("61 s old");
    assertThatThrownBy(() -> header.checkFresh(header.time().minusSeconds(61), minute))
        .hasMessageContaining("61 s ahead");
  }

  private static void assertBreaks(
      Rule rule, Trust trust, EngineWire.SignedHeader signed, ValidatorSet validators) {
    assertThatExceptionOfType(VerificationException.class)
        .isThrownBy(() -> trust.verify(signed, validators))
        .extracting(VerificationException::rule)
        .isEqualTo(rule);
  }

  private static void spoil(EngineWire.SignedHeader.Builder signed, int vote) {
    var commit = signed.getCommit();
    signed.setCommit(
        commit.toBuilder()
            .setPrecommits(
                vote,
                commit.getPrecommits(vote).toBuilder()
                    .setSignature(commit.getPrecommits(3).getSignature())));
  }

  private static ValidatorSet set(int from, int to) {
    return new ValidatorSet(
        KEYS.subList(from, to).stream()
            .map(key -> new ValidatorSet.Member(key.publicKey(), 10))
            .toList());
  }

  private static EngineWire.Header header(long height, ValidatorSet now, ValidatorSet next) {
    return EngineWire.Header.newBuilder()
        .setChainId("chain")
        .setHeight(height)
        .setValidatorsHash(now.hash().toByteString())
        .setNextValidatorsHash(next.hash().toByteString())
        .build();
  }

  private static EngineWire.SignedHeader signed(
      EngineWire.Header header, ValidatorSet set, int signers) {
    var commit =
        EngineWire.Commit.newBuilder()
            .setHeight(header.getHeight())
            .setBlockId(
                EngineWire.BlockId.newBuilder()
                    .setHash(EngineHashes.header(header).toByteString()));
    Bytes vote = EngineHashes.precommit("chain", commit.build(), header.getTime());
    for (ValidatorSet.Member member : set.members()) {
      SigningKey key =
          KEYS.stream()
              .filter(known -> known.publicKey().equals(member.key()))
              .findAny()
              .orElseThrow();
      commit.addPrecommits(
          EngineWire.Precommit.newBuilder()
              .setFlag(commit.getPrecommitsCount() < signers ? VerifiedHeader.FOR_THE_BLOCK : 1)
              .setValidatorAddress(member.key().address().toByteString())
              .setSignature(key.sign(vote).toByteString()));
    }
    return EngineWire.SignedHeader.newBuilder().setHeader(header).setCommit(commit).build();
  }
}
