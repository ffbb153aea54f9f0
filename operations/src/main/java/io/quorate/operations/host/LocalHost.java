package io.quorate.operations.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.profile.Variables;
import io.quorate.store.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This machine. */
public final class LocalHost implements Host {
  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final Pattern ROLLED_BACK =
      Pattern.compile("Rolled back state to height ([0-9]+)");

  // Job control gives the process a group of its own, which the terminal's Ctrl-C does not reach.
  private static final String DETACH =
      "set -m; log=$1; pid=$2; shift 2; nohup \"$@\" >>\"$log\" 2>&1 </dev/null & echo $!"
          + " >\"$pid\"";

  private final Variables variables;
  private final Consumer<String> progress;

  public LocalHost(Variables variables, Consumer<String> progress) {
    this.variables = variables;
    this.progress = progress;
  }

  @Override
  public Environment environment() {
    return Environment.SYSTEM;
  }

  @Override
  public void progress(String message) {
    progress.accept(message);
  }

  @Override
  public Path engine() {
    return EngineBinary.find(variables, progress);
  }

  @Override
  public void startServer(Daemon daemon, String heap, List<String> arguments) {
    start(daemon, Jvm.server(heap, variables, arguments));
  }

  @Override
  public void startEngine(Daemon daemon, List<String> arguments) {
    start(daemon, EngineBinary.command(engine(), arguments));
  }

  @Override
  public long rollBackEngine(Path home) {
    try {
      Process process =
          EngineBinary.command(engine(), List.of("rollback", "--home", home.toString()))
              .redirectErrorStream(true)
              .start();
      String said = new String(process.getInputStream().readAllBytes(), UTF_8);
      Matcher done = ROLLED_BACK.matcher(said);
      if (process.onExit().join().exitValue() != 0 || !done.find()) {
        throw new InputException(
            "The engine did not roll back, and the store is untouched. It says: %s",
            Printable.brief(said.strip()));
      }
      return Long.parseLong(done.group(1));
    } catch (IOException e) {
      throw Disk.failed("run", engine(), e);
    }
  }

  @Override
  public Optional<Long> processOf(Daemon daemon) {
    return process(daemon).map(ProcessHandle::pid);
  }

  @Override
  public Optional<Long> engineIn(Path home) {
    return ProcessHandle.allProcesses()
        .filter(process -> isEngineIn(home, process))
        .map(ProcessHandle::pid)
        .findAny();
  }

  @Override
  public void stop(List<Daemon> daemons) {
    if (!end(daemons, ProcessHandle::destroy) && !end(daemons, ProcessHandle::destroyForcibly)) {
      throw new UnreachableException(
          "A process of the cluster does not end. 'quorate cluster status' shows its id.");
    }
    daemons.forEach(daemon -> Disk.delete(daemon.pidFile()));
  }

  @Override
  public boolean isFree(int port) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  /** Connects rather than binds, which could take the port from a process that is about to. */
  @Override
  public boolean accepts(SocketAddress address) {
    try (SocketChannel probe = SocketChannel.open(address)) {
      return probe.isConnected();
    } catch (IOException closed) {
      return false;
    }
  }

  @Override
  public Store openStore(Path folder) {
    return Store.open(folder);
  }

  private static void start(Daemon daemon, ProcessBuilder command) {
    List<String> detached =
        new ArrayList<>(
            List.of(
                "bash",
                "-c",
                DETACH,
                "quorate",
                daemon.log().toString(),
                daemon.pidFile().toString()));
    detached.addAll(command.command());
    try {
      Disk.createFolder(daemon.folder());
      command
          .command(detached)
          .directory(daemon.folder().toFile())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(daemon.log().toFile()))
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw Disk.failed("start a process in", daemon.folder(), e);
    }
  }

  private boolean end(List<Daemon> daemons, Consumer<ProcessHandle> signal) {
    daemons.forEach(daemon -> process(daemon).ifPresent(signal));
    return environment().deadline(GRACE).await(() -> daemons.stream().noneMatch(this::isRunning));
  }

  /** Ids are reused, so the process's arguments must also name the daemon's folder. */
  private static Optional<ProcessHandle> process(Daemon daemon) {
    String pid =
        Files.exists(daemon.pidFile())
            ? new String(Disk.read(daemon.pidFile(), 100), UTF_8).strip()
            : "";
    return !pid.matches("[0-9]{1,10}")
        ? Optional.empty()
        : ProcessHandle.of(Long.parseLong(pid))
            .filter(
                process ->
                    argumentsOf(process).stream()
                        .anyMatch(argument -> names(daemon.folder(), argument)));
  }

  private static boolean isEngineIn(Path folder, ProcessHandle process) {
    List<String> arguments = argumentsOf(process);
    int home = arguments.indexOf("--home") + 1;
    // 'quorate engine' has the same arguments, before and beside the engine that it starts.
    return !arguments.contains("-jar")
        && home > 0
        && home < arguments.size()
        && names(folder, arguments.get(home));
  }

  private static List<String> argumentsOf(ProcessHandle process) {
    return process.info().arguments().map(List::of).orElse(List.of());
  }

  /** The same folder may be reached by another path, as through a symbolic link. */
  private static boolean names(Path folder, String argument) {
    try {
      return argument.startsWith("/") && Files.isSameFile(Path.of(argument), folder);
    } catch (IOException | IllegalArgumentException notAFolder) {
      return false;
    }
  }
}
