package io.quorate.protocol.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.InputException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class KeyPathTest {
  @ParameterizedTest
  @CsvSource({"/,00", "a,016100", "/a/,016100", "a/b/c,02610262016300", "é/x,02c3a9017800"})
  void hasTheDocumentedKey(String path, String hex) {
    KeyPath parsed = KeyPath.parse(path);
    assertThat(parsed.key().hex()).isEqualTo(hex);
    assertThat(KeyPath.fromKey(parsed.key())).hasToString(parsed.toString());
  }

  @Test
  void knowsItsAncestors() {
    assertThat(KeyPath.parse("é/b/c").lineage())
        .containsExactlyElementsOf(Stream.of("é/b/c", "é/b", "é", "/").map(KeyPath::parse).toList())
        .extracting(KeyPath::toString)
        .containsExactly("é/b/c", "é/b", "é", "/");
  }

  @Test
  void childrenAndDescendantsAreRanges() {
    KeyPath a = KeyPath.parse("a");
    List<String> paths = List.of("/", "a", "ab", "ab/c", "a/b", "a/é", "a/b/c", "b");
    assertThat(paths)
        .filteredOn(path -> a.children().contains(KeyPath.parse(path).key()))
        .containsExactly("a/b", "a/é");
    assertThat(paths)
        .filteredOn(path -> a.descendants().contains(KeyPath.parse(path).key()))
        .containsExactly("a/b", "a/é", "a/b/c");
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        Arguments.of("", "empty"),
        Arguments.of("a//b", "two slashes"),
        Arguments.of("//", "two slashes"),
        Arguments.of("a\nb", "control character"),
        Arguments.of("a" + (char) 0xd800, "not valid Unicode"),
        Arguments.of("x".repeat(256), "limit is 255"),
        Arguments.of("a/".repeat(33), "limit is 32"),
        Arguments.of(("x".repeat(204) + "/").repeat(5) + "x", "limit is 1,024"));
  }

  @ParameterizedTest
  @MethodSource
  void refused(String path, String cause) {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> KeyPath.parse(path))
        .withMessageContaining(cause);
  }

  @Test
  void takesAPathAtTheLimits() {
    assertThat(KeyPath.parse("a/".repeat(32)).lineage()).hasSize(33);
    assertThat(KeyPath.parse(("x".repeat(204) + "/").repeat(5)).toString()).hasSize(1_024);
  }
}
