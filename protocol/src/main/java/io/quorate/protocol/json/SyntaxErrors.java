package io.quorate.protocol.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Says what is wrong with JSON or CSV. The parser's own messages speak of its classes and settings.
 */
public final class SyntaxErrors {
  private static final List<Map.Entry<Pattern, String>> WORDINGS =
      List.of(
          wording("comment|character \\('#'", "JSON has no comments. Remove that one."),
          wording(
              "end-of-input",
              "The text ends too early. It was cut short, or a quote or a bracket is not closed."),
          wording("^Duplicate field", "A field is there twice. Remove one."),
          wording("^Trailing token|^More follows", "More text follows after its end."),
          wording("UTF-8", "The text is not UTF-8. Save it as UTF-8."),
          wording(
              "CTRL-CHAR", "Text in quotes has a line break or a tab. Write those as \\n and \\t."),
          wording(
              "character escape",
              "A backslash begins no known escape. Write a backslash itself as \\\\."),
          wording("^Missing closing quote", "A cell begins with a quote that is never closed."),
          wording(
              "column separator",
              "Text follows a cell's closing quote. Double each quote that is part of the cell."));

  private SyntaxErrors() {}

  public static String describe(JsonProcessingException error) {
    if (error instanceof StreamConstraintsException) {
      return "It is too large, or is nested too deeply.";
    }
    JsonLocation place = error.getLocation();
    return WORDINGS.stream()
        .filter(wording -> wording.getKey().matcher(error.getOriginalMessage()).find())
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(
            "Something is out of place"
                + (place == null ? "" : " near column " + place.getColumnNr())
                + ". Look for a comma that is missing or too many, and for text without straight"
                + " double quotes.");
  }

  private static Map.Entry<Pattern, String> wording(String parsers, String ours) {
    return Map.entry(Pattern.compile(parsers), ours);
  }
}
