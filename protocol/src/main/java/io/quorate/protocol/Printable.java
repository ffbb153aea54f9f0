package io.quorate.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/** Shows other people's bytes on one line, so that they cannot forge a line or drive a terminal. */
public final class Printable {
  private Printable() {}

  /** Returns plain text as it is, and anything else {@linkplain #quoted quoted}. */
  public static String of(Bytes bytes) {
    String text = bytes.text();
    boolean plain =
        bytes.isUtf8()
            && !text.isEmpty()
            && !text.startsWith("\"")
            && text.equals(text.strip())
            && text.chars().noneMatch(Printable::isUnsafe);
    return plain ? text : quoted(bytes);
  }

  public static String of(String text) {
    return of(Bytes.utf8(text));
  }

  /** Returns at most the first 200 characters of {@link #of}, for a message. */
  public static String brief(String text) {
    return text.length() <= 200 ? of(text) : of(text.substring(0, 200)) + "...";
  }

  /** Returns the bytes in double quotes, with backslash escapes. */
  public static String quoted(Bytes bytes) {
    boolean utf8 = bytes.isUtf8();
    String text = utf8 ? bytes.text() : new String(bytes.array, ISO_8859_1);
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\' -> out.append('\\').append(c);
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        case '\t' -> out.append("\\t");
        default -> {
          if (c >= 0x80 && utf8 && isUnsafe(c)) {
            out.append("\\u").append(HexFormat.of().toHexDigits(c));
          } else if (isUnsafe(c) || (c >= 0x80 && !utf8)) {
            out.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
          } else {
            out.append(c);
          }
        }
      }
    }
    return out.append('"').toString();
  }

  /** Controls, line and paragraph separators, and the marks that reorder text. */
  private static boolean isUnsafe(int c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202e)
        || (c >= 0x2066 && c <= 0x2069);
  }
}
