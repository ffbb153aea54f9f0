package io.quorate.protocol.tx;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses what people type at a client. Nothing of it is dropped but a comment after a whole call,
 * and text that may be a mistyped call is refused, where plain text on the chain would store it.
 */
public final class TypedText {
  private static final String COMMENT = "###";
  private static final Pattern CALL_START = Pattern.compile("\\s*+" + Expression.Call.NAME + "\\(");
  private static final Pattern BUILT_IN_START =
      Pattern.compile("\\s*+(?:get|copy|increment|sum|factorial|hiersum)\\s*+\\(");
  private static final Pattern COMMENT_START = Pattern.compile(" *+" + COMMENT);
  private static final Pattern LETTER = Pattern.compile("\\p{L}");
  private static final String HOW_TO_STORE =
      "To store it as it is, give key and value apart: put KEY 'TEXT', or in a txn --then-put KEY"
          + " 'TEXT'.";

  private TypedText() {}

  /** Parses {@code KEY=TEXT}, or a call without a target key. */
  public static Statement statement(String typed) {
    String text = withoutComment(typed);
    boolean wholeCall =
        Language.isCall(text) && (endOfCall(text) == text.length() || text.indexOf('=') < 0);
    if (!wholeCall && endOfCall(text) < 0 && CALL_START.matcher(text).lookingAt()) {
      throw new InputException(
          "%s begins like a call, but a bracket or a quote is not closed.", Printable.brief(text));
    }
    return wholeCall ? new Statement.Run(Language.call(text)) : assignment(typed);
  }

  public static Statement.Put assignment(String typed) {
    int split = typed.indexOf('=') + 1;
    String value = withoutComment(typed.substring(split));
    Statement.Put put = Language.assignment(typed.substring(0, split) + value);
    if (put.value() instanceof Expression.Literal) {
      checkIsText(value);
    }
    return put;
  }

  /** Parses a call, which may have spaces around it. */
  public static Expression.Call call(String typed) {
    return Language.call(withoutComment(typed));
  }

  /** Refuses {@code del -r /}, which is what {@code del -r "$UNSET/"} becomes. */
  public static void refuseWholeTree(Statement statement, String consent) {
    if (statement instanceof Statement.Delete delete
        && delete.recursive()
        && delete.key().isRoot()) {
      throw new InputException(
          "That would delete the whole tree. If you mean to, use %s.", consent);
    }
  }

  private static void checkIsText(String value) {
    int end = endOfCall(value);
    // A sentence such as "f(x) is even" is text.
    if (BUILT_IN_START.matcher(value).lookingAt()
        || (CALL_START.matcher(value).lookingAt()
            && (end < 0 || !LETTER.matcher(value.substring(end)).find()))) {
      throw new InputException(
          "%s begins like a call, but is not one: look at its brackets, its quotes and its end. %s",
          Printable.brief(value), HOW_TO_STORE);
    }
    if (value.contains(COMMENT)) {
      throw new InputException(
          "It is unclear whether %s in the value begins a comment. Only a call takes one. %s",
          COMMENT, HOW_TO_STORE);
    }
  }

  private static String withoutComment(String text) {
    int end = endOfCall(text);
    return end >= 0 && COMMENT_START.matcher(text.substring(end)).lookingAt()
        ? text.substring(0, end)
        : text;
  }

  /** Returns the index after the bracket that closes a call at the start of the text, or -1. */
  private static int endOfCall(String text) {
    Matcher start = CALL_START.matcher(text);
    if (!start.lookingAt()) {
      return -1;
    }
    int depth = 1;
    boolean quoted = false;
    for (int at = start.end(); at < text.length(); at++) {
      switch (text.charAt(at)) {
        case '"' -> quoted = !quoted;
        case '\\' -> at += quoted ? 1 : 0;
        case '(' -> depth += quoted ? 0 : 1;
        case ')' -> depth -= quoted ? 0 : 1;
        default -> {}
      }
      if (depth == 0) {
        return at + 1;
      }
    }
    return -1;
  }
}
