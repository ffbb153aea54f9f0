package io.quorate.node.peers;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a peer's engine listens, and the id by which it proves who it is. */
public record PeerAddress(String id, String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("(?:tcp://)?(\\p{XDigit}{40})@\\[?([^@\\[\\]]+)]?:([0-9]{1,5})");

  /** Takes the engine's form, {@code ID@HOST:PORT}. */
  public static PeerAddress parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
      throw new InputException(
          "A peer in config.toml is ID@HOST:PORT, with an id of 40 hex digits, not %s.",
          Printable.brief(text));
    }
    return new PeerAddress(
        parts.group(1).toLowerCase(Locale.ROOT), parts.group(2), Integer.parseInt(parts.group(3)));
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
