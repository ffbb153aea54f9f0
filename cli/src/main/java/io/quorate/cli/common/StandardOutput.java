package io.quorate.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.proxy.Environment;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Standard output, which remembers why a write failed. A reader that has gone, as {@code head}
 * does, is no fault; a full disk is.
 */
public final class StandardOutput extends FilterOutputStream {
  /** What a shell shows for a process that a closed pipe has ended. */
  static final int CLOSED_PIPE = 141;

  private static final int FILE_TYPE = 0xf000;
  private static final Set<Integer> PIPE_OR_SOCKET = Set.of(0x1000, 0xc000);

  private static volatile @Nullable String failure;

  /** Ends a command that only prints, once nothing more can be printed. */
  static final class Failed extends RuntimeException {}

  private StandardOutput() {
    super(new FileOutputStream(FileDescriptor.out));
  }

  public static void install() {
    System.setOut(new PrintStream(new BufferedOutputStream(new StandardOutput()), false, UTF_8));
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    try {
      out.write(bytes, from, length);
    } catch (IOException e) {
      failure = String.valueOf(e.getMessage());
      throw e;
    }
  }

  /** Throws {@link Failed} if any write so far has failed. */
  public static void check() {
    if (failure != null) {
      throw new Failed();
    }
  }

  /**
   * Returns a command's exit code, given what became of its output. A script must not take a value
   * that was cut short for the whole.
   */
  public static int finish(int exit) {
    System.out.flush();
    String cause = failure;
    if (cause == null || isPipe() || (exit != Exit.DONE.code && exit != CLOSED_PIPE)) {
      return exit;
    }
    System.err.println(
        "BAD : "
            + (exit == CLOSED_PIPE ? "The" : "The command was done, but its")
            + " output could not be written in full: "
            + cause
            + ".");
    return Exit.BROKEN.code;
  }

  /**
   * Ends the process as soon as its reader has gone, for a command that may have nothing to print.
   */
  public static void exitWithReader() {
    if (isPipe()) {
      Environment.SYSTEM
          .scheduler()
          .execute(
              () -> {
                try {
                  // Java has no public call for poll(2). With no event asked for, it returns on a
                  // hang-up.
                  var poll =
                      Class.forName("sun.nio.ch.Net")
                          .getDeclaredMethod("poll", FileDescriptor.class, int.class, long.class);
                  poll.setAccessible(true);
                  int events;
                  do {
                    events = (int) poll.invoke(null, FileDescriptor.out, 0, -1L);
                  } while (events == 0);
                  System.exit(CLOSED_PIPE);
                } catch (ReflectiveOperationException | InaccessibleObjectException e) {
                  LoggerFactory.getLogger(StandardOutput.class)
                      .debug("Only the next write will notice a closed pipe: {}", e.toString());
                }
              });
    }
  }

  private static boolean isPipe() {
    try {
      return PIPE_OR_SOCKET.contains(
          (int) Files.getAttribute(Path.of("/dev/fd/1"), "unix:mode") & FILE_TYPE);
    } catch (IOException closed) {
      return false;
    }
  }
}
