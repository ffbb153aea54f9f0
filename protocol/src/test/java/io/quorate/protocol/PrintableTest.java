package io.quorate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PrintableTest {
  @Test
  void plainTextStaysAsItIs() {
    assertThat(Printable.of("café, \"so\" \\ 10")).isEqualTo("café, \"so\" \\ 10");
  }

  @Test
  void whatCouldForgeALineOrDriveATerminalIsQuoted() {
    assertThat(Printable.of("1\nOK")).isEqualTo("\"1\\nOK\"");
    assertThat(Printable.of((char) 27 + "[2J")).isEqualTo("\"\\x1b[2J\"");
    assertThat(Printable.of("a" + (char) 0x202e)).isEqualTo("\"a\\u202e\"");
    assertThat(Printable.of(Bytes.fromHex("ff61"))).isEqualTo("\"\\xffa\"");
  }

  @Test
  void whatCouldPassForOtherTextIsQuoted() {
    assertThat(Stream.of("", " a", "\"a\"").map(Printable::of))
        .containsExactly("\"\"", "\" a\"", "\"\\\"a\\\"\"");
  }

  @Test
  void noCharacterIsHiddenFromPeopleAndStoredCommandsKeepTheirText() {
    for (String hidden :
        List.of("\u200b", "\u200f", "\u00ad", "\u00a0", "\u3164", "\ufe0f", "\udb40\udc41")) {
      assertThat(Printable.of("a" + hidden + "b")).matches("\"a(\\\\u[0-9a-f]{4})+b\"");
      assertThat(CommandText.quoted(Bytes.utf8("a" + hidden))).isEqualTo("\"a" + hidden + "\"");
    }
    assertThat(Printable.quoted(Bytes.utf8("a\u201d b"))).isEqualTo("\"a\\u201d b\"");
    assertThat(Printable.of("caf\u00e9 \u201cnoir\u201d")).isEqualTo("caf\u00e9 \u201cnoir\u201d");
  }
}
