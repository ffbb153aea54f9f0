package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.wire.EngineWire;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * Signs as a faulty validator can: so that the engine accepts the signature, and the strict rule
 * does not.
 */
public final class CraftedVotes {
  private static final BigInteger ORDER =
      BigInteger.TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));

  /** The neutral point, with its coordinate written as p + 1 in place of 1. */
  private static final Bytes NON_CANONICAL_R = Bytes.fromHex("ee" + "ff".repeat(30) + "7f");

  private CraftedVotes() {}

  private static Bytes sign(SigningKey key, Bytes message) {
    byte[] secret = Arrays.copyOf(sha512(key.seed()), 32);
    secret[0] &= (byte) 248;
    secret[31] = (byte) ((secret[31] & 127) | 64);
    BigInteger s =
        number(sha512(NON_CANONICAL_R.append(key.publicKey().bytes()).append(message)))
            .multiply(number(secret))
            .mod(ORDER);
    return NON_CANONICAL_R.append(
        Bytes.of(
            org.bouncycastle.util.Arrays.reverse(
                org.bouncycastle.util.BigIntegers.asUnsignedByteArray(32, s))));
  }

  /** Returns a signed header in which that key's vote is such a one. */
  private static EngineWire.SignedHeader craft(EngineWire.SignedHeader signed, SigningKey key) {
    var commit = signed.getCommit().toBuilder();
    for (int i = 0; i < commit.getPrecommitsCount(); i++) {
      EngineWire.Precommit vote = commit.getPrecommits(i);
      if (vote.getValidatorAddress().equals(key.publicKey().address().toByteString())) {
        commit.setPrecommits(
            i,
            vote.toBuilder()
                .setSignature(
                    sign(
                            key,
                            EngineHashes.precommit(
                                signed.getHeader().getChainId(),
                                signed.getCommit(),
                                vote.getTime()))
                        .toByteString()));
      }
    }
    return signed.toBuilder().setCommit(commit).build();
  }

  public static EngineWire.LightBlock craft(EngineWire.LightBlock block, SigningKey key) {
    return block.toBuilder().setSignedHeader(craft(block.getSignedHeader(), key)).build();
  }

  private static BigInteger number(byte[] littleEndian) {
    return new BigInteger(1, org.bouncycastle.util.Arrays.reverse(littleEndian));
  }

  private static byte[] sha512(Bytes input) {
    try {
      return java.security.MessageDigest.getInstance("SHA-512").digest(input.toArray());
    } catch (java.security.NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
