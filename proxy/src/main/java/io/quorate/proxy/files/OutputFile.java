package io.quorate.proxy.files;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.SystemScheduler;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A file that the user named for a command's output. It is written as {@code FILE.partial}, by one
 * process at a time, and replaces the target in one step when it is whole. The target keeps its
 * owner, group and permissions, and a symbolic link to it stays a link.
 */
public final class OutputFile implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final int MOST_LINKS = 40;

  /** The operating system's lock is per process, and ends when any channel to the file closes. */
  private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

  private final Path target;
  private final Path partial;
  private final FileChannel channel;
  private boolean keepsPartial;

  private OutputFile(Path target, Path partial, FileChannel channel) {
    this.target = target;
    this.partial = partial;
    this.channel = channel;
  }

  /** Replaces a file. A new one is for its owner alone. */
  public static void write(Path file, Disk.Content content) {
    try (OutputFile output = open(file)) {
      OutputStream out =
          new BufferedOutputStream(Channels.newOutputStream(output.channel.truncate(0)));
      content.writeTo(out);
      out.flush();
      output.commit();
    } catch (IOException e) {
      throw Disk.failed("write", file, e);
    }
  }

  public static void write(Path file, JsonNode content) {
    write(file, out -> Json.write(content, out));
  }

  /** Fails now if the file could not be written later. */
  public static void check(Path file) {
    try {
      var unused = targetOf(file);
    } catch (IOException e) {
      throw Disk.failed("write", file, e);
    }
  }

  /** Opens the partial file, with what an interrupted run has left in it. */
  public static OutputFile open(Path file) throws IOException {
    Path target = targetOf(file);
    Path partial = target.resolveSibling(target.getFileName() + ".partial");
    Deadline deadline = SystemScheduler.INSTANCE.deadline(PATIENCE);
    do {
      if (OPEN.add(partial)) {
        FileChannel channel = null;
        try {
          channel = lock(partial);
          if (channel != null) {
            return new OutputFile(target, partial, channel);
          }
        } finally {
          if (channel == null) {
            OPEN.remove(partial);
          }
        }
      }
    } while (deadline.pause(Duration.ofMillis(20)));
    throw new InputException(
        "Another command is writing %s. Wait for it, or choose another name.", file);
  }

  public FileChannel channel() {
    return channel;
  }

  public Path partial() {
    return partial;
  }

  /** Leaves the partial file for a later run, if this one does not commit. */
  public void keepPartial() {
    keepsPartial = true;
  }

  /** Replaces the target by what was written. */
  public void commit() throws IOException {
    if (Files.exists(target)) {
      takeAttributes();
    }
    channel.force(true);
    Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
    // That name may be the next writer's by now.
    keepsPartial = true;
    try (FileChannel folder = FileChannel.open(requireNonNull(target.getParent()))) {
      folder.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      if (!keepsPartial) {
        Files.deleteIfExists(partial);
      }
    } finally {
      OPEN.remove(partial);
    }
  }

  private void takeAttributes() throws IOException {
    PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
    var view = Files.getFileAttributeView(partial, PosixFileAttributeView.class);
    PosixFileAttributes ours = view.readAttributes();
    try {
      if (!ours.owner().equals(old.owner())) {
        view.setOwner(old.owner());
      }
      if (!ours.group().equals(old.group())) {
        view.setGroup(old.group());
      }
    } catch (FileSystemException e) {
      throw new InputException(
          "%s belongs to %s:%s, and a new file of yours cannot. Choose another name, or delete it"
              + " first.",
          target, old.owner().getName(), old.group().getName());
    }
    view.setPermissions(old.permissions());
  }

  /** Follows links, even to a file that is not there yet. */
  private static Path targetOf(Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IOException("it is a folder or a device, not a file");
    }
    Path target = file.toAbsolutePath();
    for (int links = 0; Files.isSymbolicLink(target); links++) {
      if (links == MOST_LINKS) {
        throw new IOException("its symbolic links form a loop");
      }
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    Path folder = requireNonNull(target.getParent()).toRealPath();
    if (!Files.isWritable(folder) || (Files.exists(target) && !Files.isWritable(target))) {
      throw new IOException("it or its folder is read-only for you");
    }
    return folder.resolve(target.getFileName());
  }

  private static UserPrincipal ownerOfNewFiles(Path folder) throws IOException {
    Path probe = Files.createTempFile(folder, ".", ".tmp");
    try {
      return Files.getOwner(probe);
    } finally {
      Files.delete(probe);
    }
  }

  /** Returns null if another process has the file, or has just renamed it. */
  private static @Nullable FileChannel lock(Path partial) throws IOException {
    boolean created = true;
    try {
      Files.createFile(
          partial,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } catch (FileAlreadyExistsException leftOrInUse) {
      created = false;
    }
    FileChannel channel = null;
    boolean held = false;
    try {
      Object before = Files.getAttribute(partial, "fileKey", LinkOption.NOFOLLOW_LINKS);
      // In a shared folder, another user could have put it there to read or change our output.
      if (!created
          && !Files.getOwner(partial, LinkOption.NOFOLLOW_LINKS)
              .equals(ownerOfNewFiles(requireNonNull(partial.getParent())))) {
        throw new IOException(partial + " belongs to another user");
      }
      channel =
          FileChannel.open(
              partial,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              LinkOption.NOFOLLOW_LINKS);
      held =
          channel.tryLock() != null
              && before.equals(Files.getAttribute(partial, "fileKey", LinkOption.NOFOLLOW_LINKS));
      return held ? channel : null;
    } catch (NoSuchFileException renamedMeanwhile) {
      return null;
    } finally {
      if (channel != null && !held) {
        channel.close();
      }
    }
  }
}
