package io.quorate.proxy.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * CSV with the columns {@code key} and {@code value}. An export adds {@code encoding}, which says
 * what was done to keep a value from running as a formula. So no cell of anybody else's file is
 * ever altered.
 */
final class CsvRows {
  private static final List<String> COLUMNS = List.of("key", "value", "encoding");
  private static final Pattern FORMULA =
      Pattern.compile("(?sU)[\\t\\r\\n].*|\\s*+[=+@\\uFF1D\\uFF0B\\uFF0D\\uFF20-].*");

  /** A spreadsheet that splits at semicolons or tabs does not see our quotes. */
  private static final Pattern INNER_FORMULA =
      Pattern.compile("[;\\t\\r\\n][\" ]*+[=+@\\uFF1D\\uFF0B\\uFF0D\\uFF20-]");

  private static final Pattern NUMBER = Pattern.compile("-[0-9]++(?:\\.[0-9]++)?");

  private CsvRows() {}

  static void read(Path file, KeyPath under, Consumer<Row> each) throws IOException {
    CsvFile.Header header =
        CsvFile.header(file, List.of("key", "value"))
            .orElseThrow(
                () ->
                    new InputException(
                        "Line 1: None of the first rows names the columns key and value. If the"
                            + " file is a table, name the column that identifies each row, as with"
                            + " --key-column. Otherwise add that header."));
    List<String> names =
        header.names().stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    if (COLUMNS.stream().anyMatch(name -> names.indexOf(name) != names.lastIndexOf(name))) {
      throw new InputException("Line %d: A column's name is there twice.", header.rowsBefore());
    }
    CsvFile.read(file, header, cells -> row(cells, names, under), (row, line) -> each.accept(row));
  }

  static RowFormat.Sink sink(OutputStream out, char separator, boolean atStart) throws IOException {
    if (atStart) {
      out.write((String.join(String.valueOf(separator), COLUMNS) + "\n").getBytes(UTF_8));
    }
    CsvGenerator csv = CsvFile.generator(out, separator, CsvGenerator.Feature.ALWAYS_QUOTE_STRINGS);
    return new RowFormat.Sink() {
      @Override
      public void write(Row row) throws IOException {
        String key = row.writtenKey();
        String text = row.value().text();
        if (INNER_FORMULA.matcher(key).find()) {
          CsvFile.write(
              csv,
              List.of("'" + Bytes.utf8(key).base64(), "'" + row.value().base64(), "base64-both"));
          return;
        }
        boolean binary =
            !row.value().isUtf8()
                || CsvFile.mayHoldRows(text, separator)
                || INNER_FORMULA.matcher(text).find()
                || text.chars().anyMatch(c -> Character.isISOControl(c) && "\t\r\n".indexOf(c) < 0);
        boolean formula = FORMULA.matcher(text).matches() && !NUMBER.matcher(text).matches();
        CsvFile.write(
            csv,
            List.of(
                FORMULA.matcher(key).matches() || key.equalsIgnoreCase("key") ? "/" + key : key,
                // Base64 can begin with a plus, so it gets the apostrophe too.
                binary ? "'" + row.value().base64() : formula ? "'" + text : text,
                binary ? "base64" : formula ? "escaped" : ""));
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
            "Column %d is neither key nor value, so %s would be lost. To store whole rows, use"
                + " --key-column. Otherwise remove the column, or put quotes around a value that"
                + " contains the separator.",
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

  private static String bare(String cell) {
    return cell.startsWith("'") ? cell.substring(1) : cell;
  }

  private static Bytes decoded(String cell) {
    return Json.base64(Json.object().put("value", bare(cell)), "value");
  }
}
