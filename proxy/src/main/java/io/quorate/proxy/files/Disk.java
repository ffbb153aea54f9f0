package io.quorate.proxy.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Reads and writes whole files, with errors that a user can act on. */
public final class Disk {
  private static final Set<PosixFilePermission> PRIVATE_FOLDER =
      PosixFilePermissions.fromString("rwx------");
  private static final int OTHERS = 0b111_111;
  private static final int STICKY = 1 << 9;
  private static final Map<Path, Object> THREAD_LOCKS =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).<Path, Object>build().asMap();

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

  /**
   * Replaces a file of Quorate's own in one step. Only its owner can read it, as it may hold a key.
   * A file that the user names is an {@link OutputFile}.
   */
  public static void write(Path file, Content content) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new InputException("Cannot write %s: it is a folder or a device, not a file.", file);
    }
    try {
      Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
      Path folder = createFolder(requireNonNull(target.getParent()));
      Path draft = Files.createTempFile(folder, ".", ".tmp");
      try {
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
          OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
          content.writeTo(out);
          out.flush();
          channel.force(true);
        }
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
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

  /** Makes a folder, and those above it, for their owner alone. */
  @CanIgnoreReturnValue
  public static Path createFolder(Path folder) throws IOException {
    return Files.isDirectory(folder)
        ? folder
        : Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(PRIVATE_FOLDER));
  }

  /**
   * Closes a folder to other users. One that is missing, read-only, or meant for sharing as /tmp
   * is, stays as it is.
   */
  public static void makePrivate(Path folder) {
    try {
      int mode = (int) Files.getAttribute(folder, "unix:mode");
      if ((mode & OTHERS) != 0 && (mode & STICKY) == 0 && Files.isWritable(folder)) {
        Files.setAttribute(folder, "unix:mode", mode & ~OTHERS);
      }
    } catch (NoSuchFileException missing) {
      LoggerFactory.getLogger(Disk.class).debug("There is no {}.", folder);
    } catch (IOException e) {
      LoggerFactory.getLogger(Disk.class)
          .warn("{}", failed("keep other users out of", folder, e).getMessage());
    }
  }

  /** Returns something that changes whenever the file is replaced, or nothing if it is missing. */
  public static List<Object> version(Path file) {
    try {
      return !Files.exists(file)
          ? List.of()
          : List.copyOf(
              new TreeMap<>(Files.readAttributes(file, "fileKey,lastModifiedTime,size")).values());
    } catch (IOException e) {
      throw failed("read", file, e);
    }
  }

  /** Runs an action while no other thread or process holds the lock file. */
  public static void locked(Path lockFile, Runnable action) {
    withLock(lockFile, true, action);
  }

  /** As {@link #locked}, but does nothing if another process holds the lock file. */
  public static void unlessLocked(Path lockFile, Runnable action) {
    withLock(lockFile, false, action);
  }

  private static void withLock(Path lockFile, boolean wait, Runnable action) {
    // The operating system's lock is per process, so threads also need one of their own.
    synchronized (
        THREAD_LOCKS.computeIfAbsent(lockFile.toAbsolutePath().normalize(), path -> new Object())) {
      try {
        createFolder(requireNonNull(lockFile.toAbsolutePath().getParent()));
        try (FileChannel channel =
            FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
          if ((wait ? channel.lock() : channel.tryLock()) != null) {
            action.run();
          }
        }
      } catch (IOException e) {
        throw failed("write in", requireNonNull(lockFile.toAbsolutePath().getParent()), e);
      }
    }
  }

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
                    : cause instanceof FileSystemException refusal && refusal.getReason() != null
                        ? refusal.getReason()
                        : cause.getMessage();
    return new InputException("Cannot %s %s: %s.", verb, file, why);
  }
}
