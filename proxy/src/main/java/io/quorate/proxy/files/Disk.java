package io.quorate.proxy.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.InputException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Reads and writes whole files, with errors that a user can act on. */
public final class Disk {
  /** What goes into a file. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private Disk() {}

  /** Reads a file, and refuses it without reading on if it is over the limit. */
  public static byte[] read(Path file, int limit) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = Files.size(file) > limit ? null : in.readNBytes(limit + 1);
      if (content == null || content.length > limit) {
        throw new InputException("%s has more than %,d bytes, which is the limit.", file, limit);
      }
      return content;
    } catch (IOException e) {
      throw failed("read", file, e);
    }
  }

  /** Replaces a file in one step. Only its owner can read it, as it may hold a key. */
  public static void write(Path file, Content content) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new InputException("Cannot write %s: it is a folder or a device, not a file.", file);
    }
    try {
      Path folder = Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      Path draft = Files.createTempFile(folder, ".", ".tmp");
      try {
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
          OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
          content.writeTo(out);
          out.flush();
          channel.force(true);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw failed("write", file, e);
    }
  }

  public static void write(Path file, JsonNode content) {
    write(file, out -> Json.write(content, out));
  }

  public static void write(Path file, String content) {
    write(file, out -> out.write(content.getBytes(UTF_8)));
  }

  public static void copy(Path from, Path to) {
    if (!Files.isReadable(from)) {
      throw failed("read", from, new NoSuchFileException(from.toString()));
    }
    write(to, out -> Files.copy(from, out));
  }

  /** Renames a file or a folder in one step. */
  public static void move(Path from, Path to) {
    try {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw failed("move", from, e);
    }
  }

  /** Runs an action while no other thread or process holds the lock file. */
  public static void locked(Path lockFile, Runnable action) {
    // The operating system's lock is per process, so threads also need one of their own.
    synchronized (
        THREAD_LOCKS.computeIfAbsent(lockFile.toAbsolutePath().normalize(), path -> new Object())) {
      try {
        Files.createDirectories(requireNonNull(lockFile.toAbsolutePath().getParent()));
        try (FileChannel channel =
            FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
          channel.lock();
          action.run();
        }
      } catch (IOException e) {
        throw failed("lock", lockFile, e);
      }
    }
  }

  private static final Map<Path, Object> THREAD_LOCKS = new ConcurrentHashMap<>();

  /** Returns the names in a folder that end so, sorted and without the ending. */
  public static List<String> names(Path folder, String ending) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> String.valueOf(file.getFileName()))
          .filter(name -> name.endsWith(ending))
          .map(name -> name.substring(0, name.length() - ending.length()))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw failed("list", folder, e);
    }
  }

  /** Deletes a file, or a folder with all that is in it, if it is there. */
  public static void delete(Path top) {
    if (!Files.exists(top)) {
      return;
    }
    try (Stream<Path> all = Files.walk(top)) {
      for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw failed("delete", top, e);
    }
  }

  public static InputException failed(String verb, Path file, IOException cause) {
    String why =
        cause instanceof NoSuchFileException
            ? "there is no such file or folder"
            : cause instanceof AccessDeniedException
                ? "permission denied"
                : cause instanceof FileAlreadyExistsException
                    ? cause.getMessage() + " is in the way"
                    : cause.getMessage();
    return new InputException("Cannot %s %s: %s.", verb, file, why);
  }
}
