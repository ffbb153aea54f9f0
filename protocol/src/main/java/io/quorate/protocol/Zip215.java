package io.quorate.protocol;

import java.math.BigInteger;
import java.util.Optional;
import org.bouncycastle.crypto.digests.SHA512Digest;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECCurve;
import org.bouncycastle.math.ec.ECFieldElement;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.custom.djb.Curve25519;

/**
 * Checks an Ed25519 signature as <a href="https://zips.z.cash/zip-0215">ZIP-215</a> says: points
 * may be of small order and need no canonical encoding. Bouncy Castle's verifier refuses both, and
 * it lends its arithmetic only for the curve's Weierstrass form, to which this maps each point.
 */
final class Zip215 {
  private static final int SIZE = PublicKey.SIZE;
  private static final int SIGN_BIT = 255;
  private static final int COFACTOR_BITS = 3;

  // The constants and the map between the curve's forms are those of RFC 7748, section 4.1.
  private static final ECCurve CURVE = new Curve25519();
  private static final BigInteger PRIME = CURVE.getField().getCharacteristic();
  private static final ECFieldElement ONE = element(1);
  private static final ECFieldElement EDWARDS_D = element(-121_665).divide(element(121_666));
  private static final ECFieldElement THIRD_OF_MONTGOMERY_A = element(486_662).divide(element(3));
  private static final ECFieldElement SCALE = element(-486_664).sqrt();
  private static final ECPoint BASE =
      timesCofactor(element(4).divide(element(5)), false).orElseThrow();

  private Zip215() {}

  /** Whether [8][s]B = [8]R + [8][k]A, where k is the hash of R and A as they are encoded. */
  static boolean verify(PublicKey key, Bytes message, Bytes signature) {
    if (signature.size() != PublicKey.SIGNATURE_SIZE) {
      return false;
    }
    Bytes encodedR = signature.slice(0, SIZE);
    BigInteger s = littleEndian(signature.slice(SIZE, 2 * SIZE).array);
    Optional<ECPoint> r = timesCofactor(encodedR);
    Optional<ECPoint> a = timesCofactor(key.bytes());
    if (s.compareTo(CURVE.getOrder()) >= 0 || r.isEmpty() || a.isEmpty()) {
      return false;
    }
    BigInteger k = sha512(encodedR.append(key.bytes()).append(message)).mod(CURVE.getOrder());
    ECPoint expected =
        a.get().isInfinity()
            ? BASE.multiply(s)
            : ECAlgorithms.sumOfTwoMultiplies(BASE, s, a.get().negate(), k);
    return expected.equals(r.get());
  }

  private static Optional<ECPoint> timesCofactor(Bytes encoded) {
    BigInteger bits = littleEndian(encoded.array);
    return timesCofactor(
        CURVE.fromBigInteger(bits.clearBit(SIGN_BIT).mod(PRIME)), bits.testBit(SIGN_BIT));
  }

  /**
   * Returns eight times the point with this Edwards coordinate, or nothing if there is no such
   * point.
   */
  private static Optional<ECPoint> timesCofactor(ECFieldElement y, boolean oddX) {
    ECFieldElement root =
        y.square().subtract(ONE).divide(EDWARDS_D.multiply(y.square()).add(ONE)).sqrt();
    if (root == null || root.isZero()) {
      // With x = 0 the order is 1 or 2, and the map is not defined.
      return root == null ? Optional.empty() : Optional.of(CURVE.getInfinity());
    }
    ECFieldElement x = root.testBitZero() == oddX ? root : root.negate();
    ECFieldElement u = ONE.add(y).divide(ONE.subtract(y));
    ECFieldElement v = SCALE.multiply(u).divide(x);
    return Optional.of(
        CURVE
            .createPoint(u.add(THIRD_OF_MONTGOMERY_A).toBigInteger(), v.toBigInteger())
            .timesPow2(COFACTOR_BITS));
  }

  private static BigInteger sha512(Bytes input) {
    SHA512Digest digest = new SHA512Digest();
    byte[] hash = new byte[digest.getDigestSize()];
    digest.update(input.array, 0, input.size());
    digest.doFinal(hash, 0);
    return littleEndian(hash);
  }

  private static BigInteger littleEndian(byte[] bytes) {
    return new BigInteger(1, org.bouncycastle.util.Arrays.reverse(bytes));
  }

  private static ECFieldElement element(long value) {
    return CURVE.fromBigInteger(BigInteger.valueOf(value).mod(PRIME));
  }
}
