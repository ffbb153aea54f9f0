package io.quorate.proxy.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads a CSV file as people save it: with any usual separator, and perhaps a title above its
 * header.
 */
final class CsvFile {
  static final int MOST_COLUMNS = 1_000;

  private static final CsvFactory FACTORY =
      CsvFactory.builder().streamReadConstraints(RowFormat.CONSTRAINTS).build();
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final int TITLE_ROWS = 20;

  /**
   * How a file is laid out.
   *
   * @param rowsBefore the rows above the data, with the header
   * @param names the header's cells, without outer spaces
   * @param padded whether the header has spaces around its names, which then pad every cell
   */
  record Header(char separator, int rowsBefore, List<String> names, boolean padded) {
    private long width() {
      return names.stream().filter(name -> !name.isEmpty()).count();
    }
  }

  private CsvFile() {}

  /**
   * Finds the separator under which one of the first rows names the wanted columns, in any case. A
   * row of one cell counts only if there is no wider one, as it may be a title.
   */
  static Optional<Header> header(Path file, List<String> wanted) throws IOException {
    Header best = null;
    for (char separator : SEPARATORS) {
      int count = 0;
      for (List<String> cells : firstRows(file, separator)) {
        Header found =
            new Header(
                separator,
                ++count,
                cells.stream().map(String::strip).toList(),
                cells.size() > 1 && cells.stream().skip(1).allMatch(cell -> cell.startsWith(" ")));
        if (wanted.stream()
                .allMatch(name -> found.names().stream().anyMatch(name::equalsIgnoreCase))
            && (best == null || (best.width() == 1 && found.width() > 1))) {
          best = found;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** Returns the cells of the widest of the first rows, which is probably the header. */
  static List<String> likelyHeader(Path file) throws IOException {
    List<String> widest = List.of();
    for (char separator : SEPARATORS) {
      for (List<String> cells : firstRows(file, separator)) {
        widest = cells.size() > widest.size() ? cells : widest;
      }
    }
    return widest;
  }

  /**
   * Returns the rows among which a header may be, up to the first that this separator cannot split.
   */
  private static List<List<String>> firstRows(Path file, char separator) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    try (CsvParser parser = open(file, separator)) {
      while (rows.size() < TITLE_ROWS) {
        rows.add(requireNonNullElse(cells(parser), List.of()));
      }
    } catch (CharConversionException e) {
      throw RowFormat.at(1, e);
    } catch (JsonProcessingException | InputException e) {
      LoggerFactory.getLogger(CsvFile.class)
          .debug("The separator is not {}: {}", separator, e.getMessage());
    }
    return rows;
  }

  /**
   * Hands over what a reader makes of each row beneath the header that is not blank, with the row's
   * line.
   */
  static void read(
      Path file, Header header, Function<List<String>, Row> reader, ObjLongConsumer<Row> each)
      throws IOException {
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
            LoggerFactory.getLogger(CsvFile.class)
                .warn("Line {} is above the header, and is skipped.", line);
          }
          row =
              count <= header.rowsBefore() || cells.stream().allMatch(String::isBlank)
                  ? Optional.empty()
                  : Optional.of(reader.apply(cells));
        } catch (JsonProcessingException | CharConversionException | InputException e) {
          throw RowFormat.at(line, e);
        }
        row.ifPresent(found -> each.accept(found, line));
      }
    }
  }

  /** Returns what writes rows to a stream that stays the caller's. */
  static CsvGenerator generator(OutputStream out, char separator, CsvGenerator.Feature quoting)
      throws IOException {
    CsvGenerator csv = FACTORY.createGenerator(new OutputStreamWriter(out, UTF_8)).enable(quoting);
    csv.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
    return csv;
  }

  static void write(CsvGenerator csv, List<String> cells) throws IOException {
    csv.writeArray(cells.toArray(String[]::new), 0, cells.size());
  }

  /**
   * Many programs write tab-separated files with no quoting at all. Two stray quotes in such a file
   * would make one cell of all the rows between them.
   */
  static boolean mayHoldRows(String cell, char separator) {
    return separator == '\t' && cell.contains("\t") && (cell.contains("\n") || cell.contains("\r"));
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
