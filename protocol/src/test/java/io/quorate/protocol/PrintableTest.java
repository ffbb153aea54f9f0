package io.quorate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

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
}
