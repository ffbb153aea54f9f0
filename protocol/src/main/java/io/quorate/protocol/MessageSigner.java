package io.quorate.protocol;

/** Makes Ed25519 signatures with one key, wherever that is kept. */
public interface MessageSigner {
  PublicKey publicKey();

  Bytes sign(Bytes message);
}
