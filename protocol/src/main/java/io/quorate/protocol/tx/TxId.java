package io.quorate.protocol.tx;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An envelope's id, written {@code EXPIRY-HASH}.
 *
 * @param expiry the last block time at which it can run, in seconds since 1970
 * @param hash the digest of its signed bytes
 */
public record TxId(long expiry, Hash hash) {
  private static final long MAX_EXPIRY = 999_999_999_999L;
  private static final Pattern TEXT = Pattern.compile("([0-9]{1,12})-([0-9a-fA-F]{64})");

  public TxId {
    if (expiry < 1 || expiry > MAX_EXPIRY) {
      throw new InputException("The expiry %d is not a time.", expiry);
    }
  }

  public static TxId parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new InputException(
          "A transaction id is a number, a dash and 64 hex digits, as a write prints it after"
              + " 'ID:', not %s.",
          Printable.brief(text));
    }
    return new TxId(Long.parseLong(parts.group(1)), Hash.parse(parts.group(2)));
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
