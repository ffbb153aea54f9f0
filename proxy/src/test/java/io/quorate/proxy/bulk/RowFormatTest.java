package io.quorate.proxy.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowFormatTest {
  @TempDir Path folder;

  @ParameterizedTest
  @org.junit.jupiter.params.provider.EnumSource
  void anyKeyAndValueComesBackAndNoCellIsAFormula(RowFormat format) throws IOException {
    List<String> texts =
        List.of(
            "007",
            "=SUM(A1)",
            "sum(a,b)",
            "'=x",
            "''",
            "-5",
            "-5+A1",
            "+1",
            "@a",
            " =1",
            "a;=1",
            "x;\"+1;",
            "value",
            "a,\"b\"",
            " padded ",
            "#c",
            "key",
            "\u00e9\ud83d\ude00",
            "\ufeff");
    List<Row> rows =
        new ArrayList<>(
            texts.stream().map(text -> new Row(KeyPath.parse(text), Bytes.utf8(text))).toList());
    Stream.of("", "61 0d 0a 62 0d 63 0a", "09 3d", "78 0a 3d 32", "00", "fb ff")
        .map(hex -> new Row(KeyPath.parse("k"), Bytes.fromHex(hex.replace(" ", ""))))
        .forEach(rows::add);
    var out = new ByteArrayOutputStream();
    RowFormat.Sink sink = format.sink(out, true);
    for (Row row : rows) {
      sink.write(row);
    }
    sink.flush();
    assertThat(read(format, out.toByteArray())).isEqualTo(rows);
    if (format == RowFormat.CSV) {
      assertThat(out.toString(UTF_8).replace("\"-5\"", ""))
          .doesNotContainPattern("(?m)(^|[,;])\"?\\s*[=+@-]");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "key,value\na,007\nb,\"x,y\"",
        "\ufeffValue;Key\r\n007;a\r\n;\r\n\r\nx,y;b\r\n",
        "My list\n\nKEY\tVALUE\t\na\t007\t\nb\tx,y\t\n",
        "sep=;\nkey;value\na;007\nb;x,y\n",
        "key, value\na, 007\nb, \"x,y\"\n"
      })
  void aSheetAsPeopleSaveItGivesTheSameRows(String text) throws IOException {
    assertThat(read(RowFormat.CSV, text.getBytes(UTF_8)))
        .extracting(row -> row.key() + "=" + row.value())
        .containsExactly("a=007", "b=x,y");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          CSV -> key,value~a,"1~2"~b,1,5 -> Line 4: Column 3
          CSV -> key,value~~a -> Line 3: The row needs
          CSV -> key,value~a ,1 -> Line 2: It is unclear
          CSV -> key,value~a,"open~b,2 -> Line 2: A cell begins with a quote that is never closed
          CSV -> key,value~a,"1"2 -> Line 2: Text follows a cell
          JSONL -> // prices~{"key":"a","value":1} -> Line 1: JSON has no comments
          JSONL -> {"key":"a","value":comment} -> Line 1: A word has no quotes
          JSONL -> {"key":"a","value":{"comment":1,"comment":2}} -> Line 1: The field comment is there twice
          JSONL -> {"key":"a" "value":1} -> Line 1: Something is out of place near column
          JSONL -> {"key":"a","value":1 -> Line 1: The text ends too early
          CSV -> a,1~b,2 -> names the columns
          CSV -> key,value~a,1~Key,Value -> Line 3: It is unclear whether this is a second header
          CSV -> key,value~a,caf\u00e9 au lait -> not UTF-8
          JSONL -> {"key":"a","value":1}~{"key":"b"} -> Line 2: A row is
          JSONL -> {"key":"a","value":null} -> Line 1: value must be text
          JSONL -> {"key":"a","value":"\\ud800"} -> Line 1:
          """)
  void aFaultIsNamedWithItsLine(RowFormat format, String text, String cause) {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(
            () ->
                read(
                    format,
                    text.replace('~', '\n').getBytes(java.nio.charset.StandardCharsets.ISO_8859_1)))
        .withMessageContaining(cause);
  }

  @Test
  void aHugeCellIsRefusedWithTheLimitOfAValue() {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(
            () -> read(RowFormat.CSV, ("key,value\na," + "x".repeat(3_000_000)).getBytes(UTF_8)))
        .withMessageContainingAll("Line 2", "524,288 bytes");
  }

  @Test
  void aNumberIsKeptAsItIsWritten() throws IOException {
    assertThat(read(RowFormat.JSONL, "[{\"Key\":7,\"value\":1.50}]".getBytes(UTF_8)))
        .containsExactly(new Row(KeyPath.parse("7"), Bytes.utf8("1.50")));
  }

  private List<Row> read(RowFormat format, byte[] content) throws IOException {
    List<Row> rows = new ArrayList<>();
    format.read(Files.write(folder.resolve("rows"), content), KeyPath.ROOT, rows::add);
    return rows;
  }
}
