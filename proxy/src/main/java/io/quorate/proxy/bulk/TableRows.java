package io.quorate.proxy.bulk;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * An ordinary table, each of whose rows is one JSON object of the cells' text.
 *
 * @param keyColumn the column whose cell names a row's key
 */
record TableRows(Path file, KeyPath under, String keyColumn) implements RowSource {
  /**
   * The name of an empty last column, by which an export says that it has {@linkplain Formulas
   * escaped} cells.
   */
  static final String ESCAPED = "(formulas escaped)";

  @Override
  public void read(Consumer<Row> each) {
    readLines((row, line) -> each.accept(row));
  }

  /**
   * Also refuses a key that is there twice. It keeps eight bytes for each row, and reads the file
   * again only if two of those are equal.
   */
  @Override
  public void check(Consumer<Row> each) {
    LongStream.Builder all = LongStream.builder();
    read(each.andThen(row -> all.add(fingerprint(row))));
    long[] sorted = all.build().sorted().toArray();
    Set<Long> suspects =
        IntStream.range(1, sorted.length)
            .filter(i -> sorted[i] == sorted[i - 1])
            .mapToObj(i -> sorted[i])
            .collect(toSet());
    if (suspects.isEmpty()) {
      return;
    }
    Map<KeyPath, Long> lines = new HashMap<>();
    readLines(
        (row, line) -> {
          Long first =
              suspects.contains(fingerprint(row)) ? lines.putIfAbsent(row.key(), line) : null;
          if (first != null) {
            throw new InputException(
                "Line %d: The key %s is on line %d too, and %,d key(s) are repeated in all. Each"
                    + " row needs a key of its own.",
                line, Printable.brief(row.key().toString()), first, suspects.size());
          }
        });
  }

  private void readLines(ObjLongConsumer<Row> each) {
    try {
      CsvFile.Header header = CsvFile.header(file, List.of(keyColumn.strip())).orElse(null);
      if (header == null) {
        List<String> names = CsvFile.likelyHeader(file);
        throw new InputException(
            "Line 1: None of the first rows names the column %s. %s",
            Printable.brief(keyColumn),
            names.isEmpty()
                ? "The file has no header."
                : "Choose one of: "
                    + names.stream().limit(20).map(Printable::brief).collect(joining(", "))
                    + ".");
      }
      Columns columns = Columns.of(header, keyColumn.strip());
      CsvFile.read(file, header, cells -> columns.row(cells, under), each);
    } catch (IOException e) {
      throw Disk.failed("read", file, e);
    }
  }

  private static long fingerprint(Row row) {
    return ByteBuffer.wrap(Hash.of(row.key().key()).bytes().toArray()).getLong();
  }

  /**
   * What a header says.
   *
   * @param names empty for a column that must stay empty
   * @param key the index of the column that names each row's key
   */
  private record Columns(List<String> names, int key, boolean escaped) {
    static Columns of(CsvFile.Header header, String keyColumn) {
      List<String> names = new ArrayList<>(header.names());
      int mark = names.lastIndexOf(ESCAPED);
      if (mark >= 0) {
        names.set(mark, "");
        names.replaceAll(Formulas::unescape);
      }
      Set<String> seen = new HashSet<>();
      for (String name : names) {
        if (!name.isEmpty() && !seen.add(name)) {
          throw new InputException(
              "Line %d: The column %s is there twice. Rename one.",
              header.rowsBefore(), Printable.brief(name));
        }
      }
      int[] keys =
          IntStream.range(0, names.size())
              .filter(
                  i ->
                      names.contains(keyColumn)
                          ? names.get(i).equals(keyColumn)
                          : header.names().get(i).equalsIgnoreCase(keyColumn))
              .toArray();
      if (keys.length > 1) {
        throw new InputException(
            "Line %d: Several columns could be meant by %s. Give its name exactly.",
            header.rowsBefore(), Printable.brief(keyColumn));
      }
      return new Columns(names, keys[0], mark >= 0);
    }

    Row row(List<String> given, KeyPath under) {
      List<String> cells = escaped ? given.stream().map(Formulas::unescape).toList() : given;
      ObjectNode record = Json.object();
      for (int i = 0; i < Math.max(cells.size(), names.size()); i++) {
        String name = i < names.size() ? names.get(i) : "";
        if (name.isEmpty() && i < cells.size() && !cells.get(i).isBlank()) {
          throw new InputException(
              "Column %d has no name, so %s would be lost. Name the column, or put quotes around a"
                  + " cell that contains the separator.",
              i + 1, Printable.brief(cells.get(i)));
        }
        if (!name.isEmpty() && i >= cells.size()) {
          throw new InputException(
              "The row, which begins with %s, ends before the column %s. Remove it if it is a note,"
                  + " or add the separators of its empty cells.",
              Printable.brief(cells.get(0)), Printable.brief(name));
        }
        if (!name.isEmpty()) {
          record.put(name, cells.get(i));
        }
      }
      if (record.size() > 1
          && record
              .propertyStream()
              .allMatch(cell -> cell.getValue().asText().strip().equals(cell.getKey()))) {
        throw new InputException("The header is here again. Remove it.");
      }
      if (cells.get(key).isBlank() || cells.get(key).equals("/")) {
        throw new InputException(
            "The row has nothing in the column %s, and so no key.",
            Printable.brief(names.get(key)));
      }
      return Row.of(under, cells.get(key), Row.text(record.toString()));
    }
  }
}
