package io.quorate.operations.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** Reads the logs of processes that may still be writing them. */
public final class Logs {
  private static final int CHUNK_BYTES = 1 << 18;

  private final Path file;
  private long position;

  /** Starts shortly before the end of the file. */
  public Logs(Path file) {
    this.file = file;
    this.position = Math.max(0, file.toFile().length() - CHUNK_BYTES);
  }

  public static String tail(Path file, int count) {
    return String.join("\n", new Logs(file).lastLines(count));
  }

  public List<String> lastLines(int count) {
    List<String> lines = newLines();
    return lines.subList(Math.max(0, lines.size() - count), lines.size());
  }

  /** Returns the whole lines written since the last call. */
  public List<String> newLines() {
    try (InputStream in = Files.newInputStream(file)) {
      position = in.skip(position);
      byte[] chunk = in.readNBytes(CHUNK_BYTES);
      int end = chunk.length;
      while (end > 0 && chunk[end - 1] != '\n') {
        end--;
      }
      end = end == 0 && chunk.length == CHUNK_BYTES ? CHUNK_BYTES : end;
      position += end;
      return new String(chunk, 0, end, UTF_8).lines().toList();
    } catch (NoSuchFileException notStartedYet) {
      return List.of();
    } catch (IOException e) {
      throw Disk.failed("read", file, e);
    }
  }
}
