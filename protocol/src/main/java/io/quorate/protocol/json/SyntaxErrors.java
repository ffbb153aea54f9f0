package io.quorate.protocol.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Says what is wrong with JSON or CSV. The parser's own messages speak of its classes and settings.
 */
public final class SyntaxErrors {
  // The first two messages quote the user's text, which a later pattern could match.
  private static final List<Wording> WORDINGS =
      List.of(
          wording("^Duplicate field ('.*')", "The field %s is there twice. Remove one."),
          wording(
              "^Unrecognized token", "A word has no quotes. Put text in straight double quotes."),
          wording(
              "\\(non-standard\\) comment|character \\('#'",
              "JSON has no comments. Remove that one."),
          wording(
              "end-of-input",
              "The text ends too early. It was cut short, or a quote or a bracket is not closed."),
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
        .flatMap(wording -> wording.reword(error.getOriginalMessage()).stream())
        .findFirst()
        .orElse(
            "Something is out of place"
                + (place == null ? "" : " near column " + place.getColumnNr())
                + ". Look for a comma that is missing or too many, and for text without straight"
                + " double quotes.");
  }

  private static Wording wording(String parsers, String ours) {
    return new Wording(Pattern.compile(parsers, Pattern.DOTALL), ours);
  }

  /** Our sentence for a message of the parser. A %s in it stands for the pattern's group. */
  private record Wording(Pattern parsers, String ours) {
    Optional<String> reword(String message) {
      return parsers
          .matcher(message)
          .results()
          .findFirst()
          .map(found -> ours.formatted(found.group(found.groupCount())));
    }
  }
}
