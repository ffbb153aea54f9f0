package io.quorate.protocol.tx;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import java.time.Instant;

/**
 * An envelope's id, written {@code EXPIRY-HASH}.
 *
 * @param expiry the last block time at which it can run, in seconds since 1970
 * @param hash the digest of its signed bytes
 */
public record TxId(long expiry, Hash hash) {
  private static final long MAX_EXPIRY = 999_999_999_999L;

  public TxId {
    if (expiry < 1 || expiry > MAX_EXPIRY) {
      throw new InputException("The expiry %d is not a time.", expiry);
    }
  }

  public static TxId decode(Bytes bytes) {
    ByteReader in = new ByteReader(bytes, "transaction id");
    TxId id = new TxId(in.u64(), in.hash());
    in.end();
    return id;
  }

  public Bytes bytes() {
    return new ByteWriter().u64(expiry).hash(hash).toBytes();
  }

  public Instant expiresAt() {
    return Instant.ofEpochSecond(expiry);
  }

  public boolean isExpiredAt(Instant time) {
    return time.isAfter(expiresAt());
  }

  @Override
  public String toString() {
    return expiry + "-" + hash;
  }
}
