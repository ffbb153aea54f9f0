package io.quorate.proxy.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * CSV with the columns {@code key} and {@code value}. An export adds {@code encoding}, which says
 * what was done to keep a value from running as a formula. So no cell of anybody else's file is
 * ever altered.
 */
final class CsvRows {
  private static final CsvFactory FACTORY =
      CsvFactory.builder()
          .streamReadConstraints(RowFormat.CONSTRAINTS)
          .enable(CsvGenerator.Feature.ALWAYS_QUOTE_STRINGS)
          .build();
  private static final int TITLE_ROWS = 20;
  private static final int MOST_COLUMNS = 1_000;
  private static final List<String> COLUMNS = List.of("key", "value", "encoding");
  private static final Pattern FORMULA =
      Pattern.compile("(?sU)[\\t\\r\\n].*|\\s*+[=+@\\uFF1D\\uFF0B\\uFF0D\\uFF20-].*");

  /** A spreadsheet that splits at semicolons or tabs does not see our quotes. */
  private static final Pattern INNER_FORMULA =
      Pattern.compile("[;\\t\\r\\n][\" ]*+[=+@\\uFF1D\\uFF0B\\uFF0D\\uFF20-]");

  private static final Pattern NUMBER = Pattern.compile("-[0-9]++(?:\\.[0-9]++)?");

  /**
   * How a file is laid out.
   *
   * @param rowsBefore the rows above the data, with the header
   * @param padded whether the header has spaces around its names, which then pad every cell
   */
  private record Header(char separator, int rowsBefore, List<String> names, boolean padded) {}

  private CsvRows() {}

  static void read(Path file, KeyPath under, Consumer<Row> each) throws IOException {
    Header header = header(file);
    try (CsvParser parser = open(file, header.separator())) {
      int trim = CsvParser.Feature.TRIM_SPACES.getMask();
      parser.overrideFormatFeatures(header.padded() ? trim : 0, trim);
      for (long count = 1; ; count++) {
        long line = count == 1 ? 1 : parser.currentLocation().getLineNr();
        Optional<Row> row;
        try {
          List<String> cells = cells(parser);
          if (cells == null) {
            return;
          }
          if (cells.stream().anyMatch(cell -> mayHoldRows(cell, header.separator()))) {
            throw new InputException(
                "A cell begins with a quote that only a later line closes, so it is unclear whether"
                    + " this is one row or several. If that quote is part of the value, put the"
                    + " value in quotes and double it.");
          }
          if (count < header.rowsBefore()
              && cells.stream().filter(cell -> !cell.isBlank()).count() > 1) {
            LoggerFactory.getLogger(CsvRows.class)
                .warn("Line {} is above the header, and is skipped.", line);
          }
          row =
              count <= header.rowsBefore() || cells.stream().allMatch(String::isBlank)
                  ? Optional.empty()
                  : Optional.of(row(cells, header.names(), under));
        } catch (JsonProcessingException | CharConversionException | InputException e) {
          throw RowFormat.at(line, e);
        }
        row.ifPresent(each);
      }
    }
  }

  static RowFormat.Sink sink(OutputStream out, char separator, boolean atStart) throws IOException {
    if (atStart) {
      out.write((String.join(String.valueOf(separator), COLUMNS) + "\n").getBytes(UTF_8));
    }
    CsvGenerator csv = FACTORY.createGenerator(new java.io.OutputStreamWriter(out, UTF_8));
    csv.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
    return new RowFormat.Sink() {
      @Override
      public void write(Row row) throws IOException {
        String key = row.writtenKey();
        String text = row.value().text();
        if (INNER_FORMULA.matcher(key).find()) {
          csv.writeStartArray();
          csv.writeString("'" + Bytes.utf8(key).base64());
          csv.writeString("'" + row.value().base64());
          csv.writeString("base64-both");
          csv.writeEndArray();
          return;
        }
        boolean binary =
            !row.value().isUtf8()
                || mayHoldRows(text, separator)
                || INNER_FORMULA.matcher(text).find()
                || text.chars().anyMatch(c -> Character.isISOControl(c) && "\t\r\n".indexOf(c) < 0);
        boolean formula = FORMULA.matcher(text).matches() && !NUMBER.matcher(text).matches();
        csv.writeStartArray();
        csv.writeString(
            FORMULA.matcher(key).matches() || key.equalsIgnoreCase("key") ? "/" + key : key);
        // Base64 can begin with a plus, so it gets the apostrophe too.
        csv.writeString(binary ? "'" + row.value().base64() : formula ? "'" + text : text);
        csv.writeString(binary ? "base64" : formula ? "escaped" : "");
        csv.writeEndArray();
      }

      @Override
      public void flush() throws IOException {
        csv.flush();
      }
    };
  }

  private static Row row(List<String> cells, List<String> names, KeyPath under) {
    for (int i = 0; i < cells.size(); i++) {
      if (!cells.get(i).isBlank() && (i >= names.size() || !COLUMNS.contains(names.get(i)))) {
        throw new InputException(
            "Column %d is neither key nor value, so %s would be lost. Remove the column, or put"
                + " quotes around a value that contains the separator.",
            i + 1, Printable.brief(cells.get(i)));
      }
    }
    if (cells.size() <= Math.max(names.indexOf("key"), names.indexOf("value"))) {
      throw new InputException(
          "The row needs a cell for the key and one for the value, but it is only %s.",
          Printable.brief(cells.get(0)));
    }
    String key = cells.get(names.indexOf("key"));
    String cell = cells.get(names.indexOf("value"));
    if (key.strip().equalsIgnoreCase("key") && cell.strip().equalsIgnoreCase("value")) {
      throw new InputException(
          "It is unclear whether this is a second header or a row. Remove it, or write its key as"
              + " /key.");
    }
    int encoding = names.indexOf("encoding");
    return switch (encoding < 0 || encoding >= cells.size() ? "" : cells.get(encoding).strip()) {
      case "" -> Row.of(under, key, Row.text(cell));
      case "escaped" -> Row.of(under, key, Row.text(bare(cell)));
      case "base64" -> Row.of(under, key, decoded(cell));
      case "base64-both" -> Row.of(under, decoded(key).text(), decoded(cell));
      default ->
          throw new InputException(
              "An encoding is empty, escaped, base64 or base64-both, not %s.",
              Printable.brief(cells.get(encoding)));
    };
  }

  /**
   * Many programs write tab-separated files with no quoting at all. Two stray quotes in such a file
   * would make one cell of all the rows between them.
   */
  private static boolean mayHoldRows(String cell, char separator) {
    return separator == '\t' && cell.contains("\t") && (cell.contains("\n") || cell.contains("\r"));
  }

  private static String bare(String cell) {
    return cell.startsWith("'") ? cell.substring(1) : cell;
  }

  private static Bytes decoded(String cell) {
    return Json.base64(Json.object().put("value", bare(cell)), "value");
  }

  /** The separator is the one under which a row names both columns. */
  private static Header header(Path file) throws IOException {
    for (char separator : ",;\t|".toCharArray()) {
      try (CsvParser parser = open(file, separator)) {
        for (int count = 1; count <= TITLE_ROWS; count++) {
          List<String> cells = requireNonNullElse(cells(parser), List.of());
          List<String> names =
              cells.stream().map(cell -> cell.strip().toLowerCase(Locale.ROOT)).toList();
          if (names.contains("key") && names.contains("value")) {
            if (COLUMNS.stream().anyMatch(name -> names.indexOf(name) != names.lastIndexOf(name))) {
              throw new InputException("Line %d: A column's name is there twice.", count);
            }
            return new Header(
                separator,
                count,
                names,
                cells.stream().skip(1).allMatch(cell -> cell.startsWith(" ")));
          }
        }
      } catch (CharConversionException e) {
        throw RowFormat.at(1, e);
      } catch (JsonProcessingException e) {
        LoggerFactory.getLogger(CsvRows.class)
            .debug("The separator is not {}: {}", separator, e.getMessage());
      }
    }
    throw new InputException(
        "Line 1: None of the first %d rows names the columns key and value. Add that header, or"
            + " rename the columns.",
        TITLE_ROWS);
  }

  private static CsvParser open(Path file, char separator) throws IOException {
    CsvParser parser = FACTORY.createParser(Files.newInputStream(file));
    parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
    return parser;
  }

  /** Returns null at the end of the file. */
  private static @Nullable List<String> cells(CsvParser parser) throws IOException {
    if (parser.nextToken() != JsonToken.START_ARRAY) {
      return null;
    }
    List<String> cells = new ArrayList<>();
    while (parser.nextToken() == JsonToken.VALUE_STRING) {
      cells.add(parser.getText());
      Limits.check("The row", cells.size(), "cells or more", MOST_COLUMNS);
    }
    return cells;
  }
}
