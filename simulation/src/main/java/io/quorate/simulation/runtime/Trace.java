package io.quorate.simulation.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/**
 * A running hash of the events, faults, replies and blocks of a run. Two runs with the same hash
 * did the same things at the same times.
 */
public final class Trace {
  private final MessageDigest digest = Hash.newDigest();
  private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);

  public void add(long value) {
    digest.update(number.putLong(0, value).array());
  }

  public void add(String text) {
    digest.update(text.getBytes(UTF_8));
  }

  /** Returns the hash, and begins anew. */
  public Hash finish() {
    return Hash.from(Bytes.of(digest.digest()));
  }
}
