package io.quorate.protocol;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;

/** Parses Protocol Buffers messages that someone else wrote. */
public final class Messages {
  private Messages() {}

  /** Parses the bytes, or refuses them as a malformed {@code what}. */
  public static <T> T parse(Parser<T> parser, Bytes bytes, String what) {
    try {
      return parser.parseFrom(bytes.array);
    } catch (InvalidProtocolBufferException e) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The %s is malformed: %s", what, e.getMessage());
    }
  }
}
