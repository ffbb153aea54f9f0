package io.quorate.proxy.discovery;

import static java.util.Objects.requireNonNullElse;

import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One condition on a node's records: a name or a keyword alone, or a name, a comparison and a
 * value.
 */
public record SearchTerm(String name, String test, String operand) {
  private static final Pattern FORM =
      Pattern.compile("(?s) *(" + NodeAttribute.WORD + ") *(?:(==?|!=|<=|>=|<|>) *(.*?) *)?");
  private static final Pattern NUMBER =
      Pattern.compile("(?i)(-?[0-9]{1,30}(?:\\.[0-9]{1,30})?) ?(?:([kmgt])(i?)b?)?");
  private static final int MOST = 16;

  public static List<SearchTerm> parse(List<String> terms) {
    Limits.check("The search", terms.size(), "conditions", MOST);
    return terms.stream().map(SearchTerm::parse).toList();
  }

  private static SearchTerm parse(String text) {
    Limits.check("The condition", text.length(), "characters", 2 * Limits.NAME_BYTES);
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new InputException(
          "A condition is NAME, NAME=VALUE, NAME!=VALUE or NAME>N (or >=, <, <=), not %s.",
          Printable.brief(text));
    }
    SearchTerm term =
        new SearchTerm(
            parts.group(1),
            requireNonNullElse(parts.group(2), "").replace("==", "="),
            requireNonNullElse(parts.group(3), ""));
    if (term.test.matches("[<>]=?") && number(term.operand).isEmpty()) {
      throw new InputException(
          "%s compares numbers, such as 0.5, 200 or 10G, and %s is not one.",
          term.test, Printable.brief(term.operand));
    }
    return term;
  }

  public static boolean allHold(List<SearchTerm> terms, Announcement announcement) {
    return terms.stream().allMatch(term -> announcement.records().stream().anyMatch(term::holds));
  }

  /** Returns what a routing index counts the nodes that may satisfy it under. */
  public String topic() {
    return test.equals("=") && operand.matches(NodeAttribute.WORD) && number(operand).isEmpty()
        ? toString()
        : name;
  }

  private boolean holds(NodeAttribute attribute) {
    if (test.isEmpty()) {
      return attribute.name().equalsIgnoreCase(name) || attribute.keywords().contains(name);
    }
    if (!attribute.name().equalsIgnoreCase(name)) {
      return false;
    }
    Optional<Integer> order =
        number(attribute.value()).flatMap(value -> number(operand).map(value::compareTo));
    boolean same =
        attribute.value().equals(operand)
            || attribute.keywords().contains(operand)
            || order.equals(Optional.of(0));
    return switch (test) {
      case "=" -> same;
      case "!=" -> !same;
      default ->
          order
              .filter(sign -> sign == 0 ? test.endsWith("=") : sign < 0 == test.startsWith("<"))
              .isPresent();
    };
  }

  /** K, M, G and T are powers of 1,000, and with an i of 1,024. */
  private static Optional<BigDecimal> number(String text) {
    Matcher parts = NUMBER.matcher(text);
    return !parts.matches()
        ? Optional.empty()
        : Optional.of(
            new BigDecimal(parts.group(1))
                .multiply(
                    parts.group(2) == null
                        ? BigDecimal.ONE
                        : BigDecimal.valueOf(parts.group(3).isEmpty() ? 1_000 : 1_024)
                            .pow(1 + "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT)))));
  }

  @Override
  public String toString() {
    return name + test + operand;
  }
}
