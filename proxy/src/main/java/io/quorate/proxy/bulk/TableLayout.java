package io.quorate.proxy.bulk;

import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.JsonRecord;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * The columns of a table that is made of JSON objects.
 *
 * @param columns every field that any of them has, in the order in which they first appear
 * @param escaped whether a cell would run as a formula, unless it is {@linkplain Formulas escaped}
 */
record TableLayout(List<String> columns, char separator, boolean escaped) {
  /** Looks at every row, and refuses one that a table cannot hold. */
  static TableLayout of(Stream<Row> rows, char separator) {
    Set<String> columns = new LinkedHashSet<>();
    AtomicBoolean escaped = new AtomicBoolean();
    rows.forEach(
        row ->
            fields(row)
                .forEach(
                    (name, cell) -> {
                      columns.add(name);
                      Limits.check(
                          "The table",
                          columns.size() + 1L,
                          "columns or more",
                          CsvFile.MOST_COLUMNS);
                      if (CsvFile.mayHoldRows(cell, separator)) {
                        throw new InputException(
                            "A field of %s has a tab and a line break, which a tab-separated file"
                                + " cannot hold safely. Export it as CSV.",
                            Printable.word(row.key().toString()));
                      }
                      escaped.compareAndSet(
                          false,
                          name.equals(TableRows.ESCAPED)
                              || Formulas.isIn(name)
                              || Formulas.isIn(cell));
                    }));
    return new TableLayout(List.copyOf(columns), separator, escaped.get());
  }

  RowFormat.Sink sink(OutputStream out, boolean atStart) throws IOException {
    CsvGenerator csv =
        CsvFile.generator(out, separator, CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING);
    if (atStart && !columns.isEmpty()) {
      CsvFile.write(csv, cells(columns.stream(), TableRows.ESCAPED));
    }
    return new RowFormat.Sink() {
      @Override
      public void write(Row row) throws IOException {
        Map<String, String> fields = fields(row);
        CsvFile.write(csv, cells(columns.stream().map(name -> fields.getOrDefault(name, "")), ""));
      }

      @Override
      public void flush() throws IOException {
        csv.flush();
      }
    };
  }

  private List<String> cells(Stream<String> texts, String mark) {
    return (escaped ? Stream.concat(texts.map(Formulas::escape), Stream.of(mark)) : texts).toList();
  }

  private static Map<String, String> fields(Row row) {
    return JsonRecord.fields(row.value())
        .filter(fields -> !fields.isEmpty() && fields.keySet().stream().noneMatch(String::isBlank))
        .orElseThrow(
            () ->
                new InputException(
                    "The value of %s is not a JSON object with named fields, so it is no row of a"
                        + " table. Choose a prefix that has only rows beneath it, as with"
                        + " --prefix.",
                    Printable.word(row.key().toString())));
  }
}
