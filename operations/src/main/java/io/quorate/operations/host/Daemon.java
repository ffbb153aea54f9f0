package io.quorate.operations.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.client.UnreachableException;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.runtime.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A process that outlives the command that started it, with its id and its log in its folder. */
public record Daemon(Path folder, String role) {
  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final Duration SECOND_LOOK = Duration.ofMillis(100);

  // Job control gives the process a group of its own, which the terminal's Ctrl-C does not reach.
  private static final String DETACH =
      "set -m; log=$1; pid=$2; shift 2; nohup \"$@\" >>\"$log\" 2>&1 </dev/null & echo $!"
          + " >\"$pid\"";

  public Path log() {
    return folder.resolve(role + ".log");
  }

  /**
   * Returns the process if it runs. Ids are reused, so its arguments must also name this folder.
   */
  public Optional<ProcessHandle> process() {
    if (!Files.exists(pidFile())) {
      return Optional.empty();
    }
    String pid = new String(Disk.read(pidFile(), 100), UTF_8).strip();
    return pid.matches("[0-9]{1,10}")
        ? ProcessHandle.of(Long.parseLong(pid)).filter(this::isOurs)
        : Optional.empty();
  }

  public void start(ProcessBuilder command) {
    List<String> detached =
        new ArrayList<>(
            List.of("bash", "-c", DETACH, "quorate", log().toString(), pidFile().toString()));
    detached.addAll(command.command());
    try {
      Disk.createFolder(folder);
      command
          .command(detached)
          .directory(folder.toFile())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw Disk.failed("start a process in", folder, e);
    }
  }

  /**
   * Whether it has ended. A process shows no arguments for an instant while it starts, so this
   * looks twice.
   */
  public boolean hasEnded() {
    return process().isEmpty() && Deadline.in(GRACE).pause(SECOND_LOOK) && process().isEmpty();
  }

  /** Asks the processes to end, kills those that do not, and returns when all are gone. */
  public static void stop(List<Daemon> daemons) {
    daemons.forEach(daemon -> daemon.process().ifPresent(ProcessHandle::destroy));
    if (!awaitEnd(daemons)) {
      daemons.forEach(daemon -> daemon.process().ifPresent(ProcessHandle::destroyForcibly));
      if (!awaitEnd(daemons)) {
        throw new UnreachableException(
            "A process of the cluster does not end. 'quorate cluster status' shows its id.");
      }
    }
    daemons.forEach(daemon -> Disk.delete(daemon.pidFile()));
  }

  private static boolean awaitEnd(List<Daemon> daemons) {
    return Deadline.in(GRACE)
        .await(() -> daemons.stream().allMatch(daemon -> daemon.process().isEmpty()));
  }

  /** Whether a process, whoever started it, is an engine with this folder as its home. */
  public boolean isEngineHere(ProcessHandle process) {
    List<String> arguments = process.info().arguments().map(List::of).orElse(List.of());
    int home = arguments.indexOf("--home") + 1;
    // 'quorate engine' has the same arguments, before and beside the engine that it starts.
    return !arguments.contains("-jar")
        && home > 0
        && home < arguments.size()
        && namesFolder(arguments.get(home));
  }

  private boolean isOurs(ProcessHandle process) {
    return process.info().arguments().stream().flatMap(Stream::of).anyMatch(this::namesFolder);
  }

  /** The same folder may be reached by another path, as through a symbolic link. */
  private boolean namesFolder(String argument) {
    try {
      return argument.startsWith("/") && Files.isSameFile(Path.of(argument), folder);
    } catch (IOException | IllegalArgumentException notAFolder) {
      return false;
    }
  }

  public Path pidFile() {
    return folder.resolve(role + ".pid");
  }
}
