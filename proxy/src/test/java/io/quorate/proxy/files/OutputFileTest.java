package io.quorate.proxy.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFileTest {
  @TempDir Path folder;

  @Test
  void theTargetKeepsItsPermissionsAndItsLinks() throws IOException {
    Path real = Files.writeString(folder.resolve("real"), "old");
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("real"));
    OutputFile.write(link, out -> out.write('n'));
    assertThat(link).isSymbolicLink();
    assertThat(real).hasContent("n");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("rw-r-----");
  }

  @Test
  void aFailureLeavesTheTargetAndNothingElse() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "old");
    assertThatThrownBy(
            () ->
                OutputFile.write(
                    file,
                    out -> {
                      out.write(new byte[100_000]);
                      throw new IOException("No space left on device");
                    }))
        .hasMessageContaining("No space left");
    assertThat(file).hasContent("old");
    assertThat(Disk.names(folder, "")).containsExactly("file");
  }

  @Test
  void aPartialFileThatLeadsElsewhereIsNotFollowed() throws IOException {
    Path other = Files.writeString(folder.resolve("other"), "kept");
    Files.createSymbolicLink(folder.resolve("file.partial"), other);
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> OutputFile.write(folder.resolve("file"), out -> out.write('n')));
    assertThat(other).hasContent("kept");
  }

  @Test
  void writersOfOneNameNeverMix() {
    Path file = folder.resolve("file");
    IntStream.range(0, 8)
        .parallel()
        .forEach(
            n ->
                OutputFile.write(
                    file, out -> out.write(Integer.toString(n).repeat(100_000).getBytes(UTF_8))));
    assertThat(file)
        .content()
        .hasSize(100_000)
        .matches(text -> text.chars().distinct().count() == 1);
  }
}
