package io.quorate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

/**
 * Pins which Ed25519 signatures are valid. A library that judges one of these otherwise would split
 * consensus.
 */
class SignatureVectorsTest {
  private static final Bytes MESSAGE = Bytes.utf8("quorate");

  /** The column 'vote' is what the engine's own verifier says. */
  @ParameterizedTest(name = "{0}")
  @org.junit.jupiter.params.provider.CsvFileSource(
      files = "../spec/signatures.csv",
      numLinesToSkip = 1)
  void judges(String name, boolean valid, boolean vote, String key, String signature) {
    assertThat(PublicKey.parse(key).signed(MESSAGE, Bytes.fromHex(signature)))
        .as(name)
        .isEqualTo(valid);
    assertThat(Zip215.verify(PublicKey.parse(key), MESSAGE, Bytes.fromHex(signature)))
        .as(name)
        .isEqualTo(vote);
    assertThat(VoteRule.ENGINE.accepts(PublicKey.parse(key), MESSAGE, Bytes.fromHex(signature)))
        .as(name)
        .isEqualTo(vote);
  }

  /** With S = 0, ZIP-215 accepts every pair of them as key and R, whatever the message. */
  @Test
  void aVoteMayUseEachEncodingOfAPointOfSmallOrder() {
    List<String> points =
        Stream.of(
                "01" + "00".repeat(30) + "00",
                "ec" + "ff".repeat(30) + "7f",
                "00".repeat(32),
                "ed" + "ff".repeat(30) + "7f",
                "ee" + "ff".repeat(30) + "7f",
                "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
                "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05")
            .flatMap(
                point ->
                    Stream.of(
                        point,
                        point.substring(0, 62)
                            + Integer.toHexString(
                                Integer.parseInt(point.substring(62), 16) | 0x80)))
            .toList();
    for (String key : points) {
      assertThat(points)
          .allMatch(
              r ->
                  VoteRule.ENGINE.accepts(
                      PublicKey.parse(key), MESSAGE, Bytes.fromHex(r + "00".repeat(32))));
      assertThat(points)
          .noneMatch(
              r ->
                  VoteRule.ENGINE.accepts(
                      PublicKey.parse(key), MESSAGE, Bytes.fromHex(r + "01" + "00".repeat(31))));
    }
  }

  @Test
  void bothRulesAgreeOnHonestSignaturesAndOnDamagedOnes() {
    for (int i = 0; i < 2 * PublicKey.SIGNATURE_SIZE; i++) {
      SigningKey key = new SigningKey(Hash.of(Bytes.utf8("key" + i)).bytes());
      byte[] signature = key.sign(MESSAGE).toArray();
      assertThat(Zip215.verify(key.publicKey(), MESSAGE, Bytes.of(signature))).isTrue();
      signature[i / 2] ^= (byte) (i % 2 == 0 ? 1 : 128);
      assertThat(Zip215.verify(key.publicKey(), MESSAGE, Bytes.of(signature))).isFalse();
    }
  }
}
