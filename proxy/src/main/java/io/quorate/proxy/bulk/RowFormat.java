package io.quorate.proxy.bulk;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.SyntaxErrors;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.files.Disk;
import java.io.CharConversionException;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** A kind of file with rows. */
public enum RowFormat {
  JSONL,
  CSV,
  TSV;

  /** Writes rows to a stream that stays the caller's. */
  interface Sink extends Flushable {
    void write(Row row) throws IOException;
  }

  /** The longest text of a cell: a whole value in base64, with room to spare. */
  static final StreamReadConstraints CONSTRAINTS =
      StreamReadConstraints.builder()
          .maxStringLength(2 * Limits.VALUE_BYTES)
          .maxNumberLength(Limits.VALUE_BYTES)
          .build();

  /** Takes a format's name, or a file's ending. */
  public static RowFormat named(String name) {
    return switch (name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT)) {
      case "jsonl", "ndjson", "json" -> JSONL;
      case "csv" -> CSV;
      case "tsv" -> TSV;
      default ->
          throw new InputException(
              "The format of %s is not clear. Choose jsonl, csv or tsv, with --format.",
              Printable.brief(name));
    };
  }

  /** Hands over each row. A fault in the file is an {@link InputException} that names its line. */
  void read(Path file, KeyPath under, Consumer<Row> each) {
    try {
      if (this != JSONL) {
        CsvRows.read(file, under, each);
      } else {
        JsonRows.read(file, under, each);
      }
    } catch (IOException e) {
      throw Disk.failed("read", file, e);
    }
  }

  Sink sink(OutputStream out, boolean atStart) throws IOException {
    return this == JSONL ? JsonRows.sink(out) : CsvRows.sink(out, separator(), atStart);
  }

  /** Refuses a format that has no columns. */
  char separator() {
    if (this == JSONL) {
      throw new InputException(
          "A table is a CSV or a tab-separated file, and not JSON Lines. Choose csv or tsv, as with"
              + " --format.");
    }
    return this == TSV ? '\t' : ',';
  }

  /** Takes the column that names each row's key, if the file is a table. */
  RowSource source(Path file, KeyPath under, Optional<String> keyColumn) {
    if (keyColumn.isEmpty()) {
      return each -> read(file, under, each);
    }
    var unused = separator();
    if (keyColumn.get().isBlank()) {
      throw new InputException("The name of the key column is empty.");
    }
    return new TableRows(file, under, keyColumn.get());
  }

  static InputException at(long line, Exception cause) {
    if (cause instanceof CharConversionException) {
      return new InputException(
          "At or after line %d, the file is not UTF-8. Save it as UTF-8 (in a spreadsheet, \"CSV"
              + " UTF-8\").",
          line);
    }
    if (cause instanceof StreamConstraintsException) {
      return new InputException(
          "Line %d: A value there is nested too deeply, or is longer than the limit of %,d bytes."
              + " Split it, or store its file's hash with 'quorate put --digest'.",
          line, Limits.VALUE_BYTES);
    }
    return new InputException(
        "Line %d: %s",
        line,
        cause instanceof JsonProcessingException parse
            ? SyntaxErrors.describe(parse)
            : cause.getMessage());
  }
}
