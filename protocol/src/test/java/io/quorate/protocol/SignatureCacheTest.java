package io.quorate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SignatureCacheTest {
  private final SigningKey key = new SigningKey(Hash.of(Bytes.utf8("one")).bytes());
  private final Bytes message = Bytes.utf8("a vote");
  private final Bytes signature = key.sign(message);

  @Test
  void aValidSignatureIsCheckedOnceAndAnInvalidOneEachTime() {
    SignatureCache cache = new SignatureCache();
    assertThat(cache.isValid(key.publicKey(), message, signature, () -> false)).isFalse();
    assertThat(cache.isValid(key.publicKey(), message, signature, () -> true)).isTrue();
    assertThat(cache.isValid(key.publicKey(), message, signature, () -> false)).isTrue();
  }

  @Test
  void aRememberedSignatureDoesNotPassForAnotherKeyOrMessage() {
    assertThat(key.publicKey().signed(message, signature)).isTrue();
    assertThat(key.publicKey().signed(Bytes.utf8("a veto"), signature)).isFalse();
    assertThat(
            new SigningKey(Hash.of(Bytes.utf8("two")).bytes())
                .publicKey()
                .signed(message, signature))
        .isFalse();
  }
}
