package io.quorate.node.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.machine.wasm.Compiled;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CodeFolderTest {
  private static final Compiled CODE =
      new Compiled(
          Bytes.utf8("the rest"),
          Map.of("a.B", Bytes.utf8("a class"), "a.C", Bytes.utf8("another")));
  private static final Hash KEY = Hash.of(Bytes.EMPTY);

  @TempDir Path folder;

  @Test
  void aDamagedFileGivesTheSameCodeOrNone() throws IOException {
    CodeFolder cache = new CodeFolder(folder);
    assertThat(cache.find(KEY)).isEmpty();
    cache.keep(KEY, CODE);
    assertThat(cache.find(KEY)).hasValue(CODE);
    Path file = folder.resolve(Disk.names(folder, "").get(0));
    byte[] whole = Files.readAllBytes(file);
    for (int at = 0; at < whole.length; at++) {
      byte[] flipped = whole.clone();
      flipped[at] ^= 1;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, at))) {
        Files.write(file, damaged);
        assertThat(cache.find(KEY).orElse(CODE)).as("at %d", at).isEqualTo(CODE);
      }
    }
  }
}
