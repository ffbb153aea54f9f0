package io.quorate.protocol;

import com.google.protobuf.ByteString;

/**
 * The tag and version with which some bytes begin. The tag's first byte is zero, as no vote's is,
 * so a signature serves one purpose only.
 */
public record Format(String letters, int version, String what) {
  public Bytes prefix() {
    return tag().append(version);
  }

  /** Returns what follows the prefix, and throws {@link InputException} if that is another. */
  public ByteString open(Bytes bytes) {
    int size = tag().size();
    if (!bytes.startsWith(tag()) || bytes.size() == size) {
      throw new InputException("It is not a Quorate %s.", what);
    }
    if (bytes.at(size) != version) {
      throw new InputException(
          "The %s has version %d, and this release knows only version %d. Upgrade Quorate.",
          what, bytes.at(size), version);
    }
    return bytes.toByteString().substring(size + 1);
  }

  private Bytes tag() {
    return Bytes.utf8("\0" + letters);
  }
}
