package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;

/**
 * Parses plain text on the chain: {@code KEY=TEXT} and calls. Old blocks must replay as they ran,
 * so this never changes. Clients read what people type with {@link TypedText}.
 */
public final class Language {
  static final String HOW_TO_QUOTE =
      "To store such text as it is, give key and value apart (put KEY 'TEXT'), or quote it"
          + " (KEY=get(\"TEXT\")).";

  private final String text;
  private int at;

  private Language(String text) {
    this.text = text;
  }

  /** Parses {@code KEY=TEXT}, or a call without a target key. */
  public static Statement statement(String typed) {
    String text = withoutComment(typed);
    try {
      if (isCall(text)) {
        return new Statement.Run(new Language(text).wholeCall());
      }
    } catch (InputException notACall) {
      // As in f(x)=get(y), where the key only looks like one.
      if (text.indexOf('=') < 0) {
        throw notACall;
      }
    }
    return assignment(text);
  }

  static Statement.Put assignment(String text) {
    int split = text.indexOf('=');
    if (split < 0) {
      throw new InputException("Expected KEY=TEXT, but %s has no '='.", Printable.brief(text));
    }
    String key = text.substring(0, split);
    if (key.startsWith(" ") || key.endsWith(" ")) {
      throw new InputException(
          "It is unclear whether the spaces around the key %s belong to it. Leave them out, or give"
              + " key and value apart (put KEY VALUE).",
          Printable.brief(key));
    }
    KeyPath path = KeyPath.parse(key);
    String value = text.substring(split + 1);
    if (!isCall(value)) {
      if (isCall(trim(value))) {
        throw new InputException(
            "With spaces around it, it is unclear whether %s is a call or text. To run it, leave"
                + " them out. %s",
            Printable.brief(value), HOW_TO_QUOTE);
      }
      return new Statement.Put(path, new Expression.Literal(Bytes.utf8(value)));
    }
    try {
      return new Statement.Put(path, new Language(value).wholeCall());
    } catch (InputException e) {
      throw new InputException("%s %s", e.getMessage(), HOW_TO_QUOTE);
    }
  }

  /** Parses a call without a comment. It may have spaces around it. */
  static Expression.Call call(String typed) {
    String text = trim(typed);
    if (!isCall(text)) {
      throw new InputException(
          "Expected a call such as sum(a/b,\"5\"), not %s.", Printable.brief(text));
    }
    return new Language(text).wholeCall();
  }

  private static String withoutComment(String text) {
    int comment = text.indexOf("###");
    while (comment > 0 && text.charAt(comment - 1) == ' ') {
      comment--;
    }
    return comment < 0 ? text : text.substring(0, comment);
  }

  static boolean isCall(String text) {
    Matcher name = Expression.Call.NAME.matcher(text);
    return name.lookingAt() && text.startsWith("(", name.end()) && text.endsWith(")");
  }

  /** Only U+0020 counts as a space: what else the JDK calls one changes with its Unicode tables. */
  private static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && text.charAt(start) == ' ') {
      start++;
    }
    while (start < end && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(start, end);
  }

  private Expression.Call wholeCall() {
    var call = (Expression.Call) expression(1);
    if (at < text.length()) {
      throw expected("the end");
    }
    return call;
  }

  private Expression expression(int depth) {
    if (take('"')) {
      return literal();
    }
    int start = at;
    while (at < text.length() && "(),\"".indexOf(text.charAt(at)) < 0) {
      at++;
    }
    String word = trim(text.substring(start, at));
    if (word.isEmpty()) {
      throw expected("a key, a quoted value or a call");
    }
    if (!take('(')) {
      return new Expression.Key(KeyPath.parse(word));
    }
    Expression.Call.checkDepth(depth);
    List<Expression> arguments = new ArrayList<>();
    if (!take(')')) {
      do {
        arguments.add(expression(depth + 1));
      } while (take(','));
      if (!take(')')) {
        throw expected("',' or ')'");
      }
    }
    return new Expression.Call(word, arguments);
  }

  private Expression literal() {
    StringBuilder value = new StringBuilder();
    while (at < text.length()) {
      char c = text.charAt(at++);
      if (c == '"') {
        return new Expression.Literal(Bytes.utf8(value.toString()));
      }
      if (c == '\\') {
        if (!text.startsWith("\"", at) && !text.startsWith("\\", at)) {
          throw expected("\" or \\ after the backslash");
        }
        c = text.charAt(at++);
      }
      value.append(c);
    }
    throw expected("a closing quote");
  }

  /** Skips spaces, and the character too if it is next. */
  private boolean take(char wanted) {
    while (text.startsWith(" ", at)) {
      at++;
    }
    boolean found = at < text.length() && text.charAt(at) == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private InputException expected(String what) {
    return new InputException(
        "Expected %s at character %d of %s.", what, at + 1, Printable.brief(text));
  }
}
