package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses the conditions and steps of a {@code txn}. docs/language.md is the grammar. */
public final class TxnLanguage {
  private static final Pattern COMPARISON =
      Pattern.compile("(?s)([^=<>]*?)(==|=|!==|!=|<=|<|>=|>)(.*)");
  private static final Pattern LIKELY_SLIP =
      Pattern.compile("(?s)[<>].*|\".*\"|.*(&&|\\|\\|| and | or ).*[=<>].*");
  private static final Pattern PRESENCE =
      Pattern.compile("(?s)(absent|present)\\( *(.*?) *\\)|(.*?) +(absent|present)");
  private static final Pattern DELETE = Pattern.compile("(?s)del +(-r +)?(.+)");

  private TxnLanguage() {}

  public static Guard condition(String text) {
    Matcher comparison = COMPARISON.matcher(text);
    if (comparison.matches()) {
      String symbol = comparison.group(2).replace("==", "=");
      Guard.Test test =
          Stream.of(Guard.Test.values())
              .filter(known -> known.symbol.equals(symbol))
              .findAny()
              .orElseThrow();
      String key = comparison.group(1);
      if (test != Guard.Test.EQUALS && test != Guard.Test.DIFFERS) {
        return new Guard(KeyPath.parse(key.strip()), test, Bytes.utf8(comparison.group(3).strip()));
      }
      if (!key.equals(key.strip())) {
        throw new InputException(
            "It is unclear whether the spaces in %s belong to the key and the value. Leave them"
                + " out.",
            Printable.brief(text));
      }
      if (!comparison.group(2).endsWith("==")
          && LIKELY_SLIP.matcher(comparison.group(3)).matches()) {
        throw new InputException(
            "It is unclear what %s means. A value takes no quotes, a comparison is >= or <=, and"
                + " each condition has its own --if. To compare with exactly that text, write %s=.",
            Printable.brief(text), symbol);
      }
      return new Guard(KeyPath.parse(key), test, Bytes.utf8(comparison.group(3)));
    }
    Matcher presence = PRESENCE.matcher(text);
    if (!presence.matches()) {
      throw new InputException(
          "A condition is KEY=VALUE, KEY!=VALUE, KEY<N (or <=, >, >=), absent(KEY) or present(KEY),"
              + " not %s.",
          Printable.brief(text));
    }
    boolean call = presence.group(1) != null;
    return new Guard(
        KeyPath.parse(presence.group(call ? 2 : 3)),
        presence.group(call ? 1 : 4).equals("absent") ? Guard.Test.ABSENT : Guard.Test.PRESENT,
        Bytes.EMPTY);
  }

  /** Parses {@code KEY=TEXT}, a call, or {@code del [-r] KEY}. */
  public static Statement step(String text) {
    Matcher delete = DELETE.matcher(text);
    return delete.matches()
        ? new Statement.Delete(KeyPath.parse(delete.group(2)), delete.group(1) != null)
        : TypedText.statement(text);
  }
}
