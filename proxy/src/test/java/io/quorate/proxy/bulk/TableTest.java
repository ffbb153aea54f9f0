package io.quorate.proxy.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.key.KeyPath;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Id,Amount,Note\n007,1.50,\"x,y\"\n8,-2,\n",
        "\ufeffId;Amount;Note;\r\n007;1.50;x,y;\r\n;;;\r\n8;-2;;",
        "Id\n\nId\tAmount\tNote\n007\t1.50\tx,y\n8\t-2\t\n",
        "sep=|\nId|Amount|Note\n007|1.50|x,y\n8|-2|\n",
        "Id, Amount, Note\n007, 1.50, \"x,y\"\n8, -2, \n"
      })
  void aSheetAsPeopleSaveItGivesTheSameRecords(String text) throws IOException {
    assertThat(read(text, "id"))
        .extracting(row -> row.key() + " " + row.value().text())
        .containsExactly(
            "t/007 {\"Id\":\"007\",\"Amount\":\"1.50\",\"Note\":\"x,y\"}",
            "t/8 {\"Id\":\"8\",\"Amount\":\"-2\",\"Note\":\"\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          id,a~1,x~2,"y~z"~1,w -> Line 5: The key t/1 is on line 2 too
          id,a~1,x~ ,y -> Line 3: The row has nothing in the column id
          id,a~1 ,x -> Line 2: It is unclear whether the spaces
          id,a~1,x,y -> Line 2: Column 3 has no name
          id,a~1,x~Printed today -> Line 3: The row, which begins with Printed today, ends before the column a
          id,a,a~1,x,y -> Line 1: The column a is there twice
          Id,ID~1,2 -> Line 1: Several columns
          Title~no;a~1;x -> Line 1: None of the first rows names the column id. Choose one of: no, a.
          id,a~1,x~id,a -> Line 3: The header is here again
          no,a~1,x -> names the column id
          """)
  void aFaultIsNamedWithItsLine(String text, String cause) {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> read(text.replace('~', '\n'), "id"))
        .withMessageContaining(cause);
  }

  @Test
  void aTableWithoutFormulasComesBackByteForByte() throws IOException {
    String table =
        "id,Net amount,Note\n007,-1.50,\"a \"\"b\"\", c\"\n8,-,\"two\nlines\"\n9,+5%, é \n";

    assertThat(write(read(table, "id"))).isEqualTo(table);
  }

  @Test
  void everyCellComesBackAndNoneIsAFormula() throws IOException {
    List<String> cells =
        List.of(
            "=SUM(A1)",
            "'=x",
            "''+1",
            "'",
            "-5+A1",
            "'-5",
            "@a",
            " =1",
            "\t=1",
            "a;=1;'=2",
            "x;\"+1;",
            "list\r\n- one\n - two",
            "+44 20",
            "#c");
    List<Row> rows =
        IntStream.range(0, cells.size())
            .mapToObj(
                i ->
                    new Row(
                        KeyPath.parse("t/" + i),
                        Bytes.utf8(
                            Json.object()
                                .put("id", "" + i)
                                .put("=name", cells.get(i))
                                .put(TableRows.ESCAPED, "own")
                                .toString())))
            .toList();

    String table = write(rows);

    assertThat(table).doesNotContainPattern("(?m)(^|[,;])[\\s\"]*[=+@-]");
    assertThat(read(table, "id")).isEqualTo(rows);
  }

  @Test
  void otherFieldsAreWrittenAsTheirJson() throws IOException {
    assertThat(
            write(
                Stream.of("{\"id\": 1, \"n\": 1.50}", "{\"more\": {\"a\": [1e3, null]}, \"id\": 2}")
                    .map(json -> new Row(KeyPath.parse("k"), Bytes.utf8(json)))
                    .toList()))
        .isEqualTo("id,n,more\n1,1.50,\n2,,\"{\"\"a\"\":[1e3,null]}\"\n");
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> write(List.of(new Row(KeyPath.parse("k"), Bytes.utf8("[1]")))))
        .withMessageContaining("The value of k is not a JSON object");
  }

  private List<Row> read(String text, String keyColumn) throws IOException {
    List<Row> rows = new ArrayList<>();
    RowFormat.CSV
        .source(
            Files.writeString(folder.resolve("table"), text),
            KeyPath.parse("t"),
            Optional.of(keyColumn))
        .check(rows::add);
    return rows;
  }

  private static String write(List<Row> rows) throws IOException {
    var out = new ByteArrayOutputStream();
    RowFormat.Sink sink = TableLayout.of(rows.stream(), ',').sink(out, true);
    for (Row row : rows) {
      sink.write(row);
    }
    sink.flush();
    return out.toString(UTF_8);
  }
}
