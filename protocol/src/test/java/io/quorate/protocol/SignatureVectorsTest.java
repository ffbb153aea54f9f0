package io.quorate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;

/**
 * Pins which Ed25519 signatures are valid. A library that judges one of these otherwise would split
 * consensus.
 */
class SignatureVectorsTest {
  @ParameterizedTest(name = "{0}")
  @org.junit.jupiter.params.provider.CsvFileSource(
      resources = "/signature-vectors.csv",
      numLinesToSkip = 1)
  void judges(String name, boolean valid, String key, String signature) {
    assertThat(PublicKey.parse(key).signed(Bytes.utf8("quorate"), Bytes.fromHex(signature)))
        .as(name)
        .isEqualTo(valid);
  }
}
