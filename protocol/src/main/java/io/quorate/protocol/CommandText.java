package io.quorate.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/**
 * Quotes bytes in the text of a command. Stored receipts and verdicts are compared with this text,
 * so it never changes. What people are shown passes through {@link Printable} as well.
 */
public final class CommandText {
  private CommandText() {}

  /** Returns plain text as it is, and anything else {@linkplain #quoted quoted}. */
  public static String of(String text) {
    Bytes bytes = Bytes.utf8(text);
    return isPlain(bytes) ? bytes.text() : quoted(bytes);
  }

  static boolean isPlain(Bytes bytes) {
    String text = bytes.text();
    return bytes.isUtf8()
        && !text.isEmpty()
        && !text.startsWith("\"")
        && text.equals(text.strip())
        && text.chars().noneMatch(CommandText::isControl);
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
          if (c >= 0x80 && utf8 && isControl(c)) {
            out.append("\\u").append(HexFormat.of().toHexDigits(c));
          } else if (isControl(c) || (c >= 0x80 && !utf8)) {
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
  private static boolean isControl(int c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202e)
        || (c >= 0x2066 && c <= 0x2069);
  }
}
