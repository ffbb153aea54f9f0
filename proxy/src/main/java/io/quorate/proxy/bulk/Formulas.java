package io.quorate.proxy.bulk;

import java.util.regex.Pattern;

/** Keeps a table's cells from running as formulas in a spreadsheet, in a way that can be undone. */
final class Formulas {
  /**
   * A cell begins after a semicolon, a tab or a line break too, for a spreadsheet that splits at
   * those.
   */
  private static final String CELL_START = "(?U)((?:^|[;\\t\\r\\n])[\\s\"&&[^\\t\\r\\n]]*+)";

  private static final String SIGN = "[=+@\\uFF1D\\uFF0B\\uFF0D\\uFF20-]";
  private static final Pattern FORMULA = Pattern.compile(CELL_START + SIGN);
  private static final Pattern TO_ESCAPE = Pattern.compile(CELL_START + "(?='*+" + SIGN + ")");
  private static final Pattern ESCAPED = Pattern.compile(CELL_START + "'(?='*+" + SIGN + ")");

  /** An amount, or the dash that stands for none. */
  private static final Pattern NUMBER = Pattern.compile("[+-][0-9.,]*+%?");

  private Formulas() {}

  static boolean isIn(String cell) {
    return FORMULA.matcher(cell).find() && !NUMBER.matcher(cell).matches();
  }

  /** Puts an apostrophe before each formula, and before each that has apostrophes already. */
  static String escape(String cell) {
    return NUMBER.matcher(cell).matches() ? cell : TO_ESCAPE.matcher(cell).replaceAll("$1'");
  }

  static String unescape(String cell) {
    return ESCAPED.matcher(cell).replaceAll("$1");
  }
}
