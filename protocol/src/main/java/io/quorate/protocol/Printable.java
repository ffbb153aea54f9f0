package io.quorate.protocol;

import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Shows other people's bytes on one line, so that they cannot forge a line, drive a terminal, or
 * hide a character.
 */
public final class Printable {
  /** What is drawn as nothing or as a blank, or reorders text: Unicode's default ignorables too. */
  private static final String UNSEEN =
      "[\\p{Cf}\\p{Zl}\\p{Zp}\\p{Zs}&&[^"
          + " ]]|[\\x{34f}\\x{115f}\\x{1160}\\x{17b4}\\x{17b5}\\x{180b}-\\x{180f}\\x{2065}\\x{2800}]"
          + "|[\\x{3164}\\x{fe00}-\\x{fe0f}\\x{ffa0}\\x{fff0}-\\x{fff8}\\x{e0000}-\\x{e0fff}]";

  private static final Pattern INVISIBLE = Pattern.compile(UNSEEN);

  /** Also what could pass for the closing quote. */
  private static final Pattern MISLEADING =
      Pattern.compile(
          UNSEEN
              + "|[\\x{2ba}\\x{2dd}\\x{2ee}\\x{5f4}\\x{201c}-\\x{201f}\\x{2033}\\x{2036}\\x{3003}\\x{301d}-\\x{301f}\\x{ff02}]");

  private static final Pattern WORD = Pattern.compile("[A-Za-z0-9_./-]+");

  private Printable() {}

  /** Returns plain text as it is, and anything else {@linkplain #quoted quoted}. */
  public static String of(Bytes bytes) {
    return CommandText.isPlain(bytes) && !INVISIBLE.matcher(bytes.text()).find()
        ? bytes.text()
        : quoted(bytes);
  }

  public static String of(String text) {
    return of(Bytes.utf8(text));
  }

  /** Returns text for the middle of a sentence, in quotes unless it cannot pass for our words. */
  public static String word(String text) {
    return WORD.matcher(text).matches() ? text : quoted(Bytes.utf8(text));
  }

  /** Returns at most the first 200 characters of {@link #of}, for a message. */
  public static String brief(String text) {
    return text.length() <= 200 ? of(text) : of(text.substring(0, 200)) + "...";
  }

  /** Returns the bytes in double quotes, with backslash escapes. */
  public static String quoted(Bytes bytes) {
    return command(CommandText.quoted(bytes));
  }

  /** Shows {@link CommandText}, whose backslashes are escaped already. */
  public static String command(String text) {
    return escape(MISLEADING, text);
  }

  /** Escapes what cannot be seen in a line that is otherwise ready to print. */
  public static String visible(String line) {
    return escape(INVISIBLE, line);
  }

  private static String escape(Pattern characters, String text) {
    return characters
        .matcher(text)
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj(c -> "\\\\u" + HexFormat.of().toHexDigits((char) c))
                    .collect(joining()));
  }
}
