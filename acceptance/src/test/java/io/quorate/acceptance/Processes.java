package io.quorate.acceptance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.operations.node.NodeHome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Processes that a story starts by itself, by name. Closing it kills them. */
final class Processes implements AutoCloseable {
  private final Map<String, Process> running = new ConcurrentHashMap<>();
  private final Thread cleanUp = new Thread(this::killAll);

  Processes() {
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  /** Adds the output to NAME.log in the user's home. */
  void start(User user, String name, String command) {
    try {
      running.put(
          name,
          user.spawn(
              command + " >>\"$QUORATE_HOME/" + name + ".log\" 2>&1", user.file("spawn.log")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts NAME-app and NAME-engine, unless they run. */
  void startNode(User user, String name, NodeHome node, String options) {
    if (!isAlive(name + "-app")) {
      kill(name + "-engine");
      start(user, name + "-app", "./quorate node --dir '" + node.folder() + "' " + options);
      User.patiently()
          .failFast(name + "-app ended", () -> !isAlive(name + "-app"))
          .until(() -> Testbed.HOST.accepts(node.abciSocket(Testbed.HOST).address()));
    }
    if (!isAlive(name + "-engine")) {
      start(
          user,
          name + "-engine",
          (node.config().hasRemotePeers() ? "./quorate engine" : "'" + Testbed.HOST.engine() + "'")
              + " node --home '"
              + node.folder()
              + "'");
    }
  }

  void awaitPort(String name, int port) {
    User.patiently()
        .failFast(name + " ended", () -> !isAlive(name))
        .ignoreExceptions()
        .until(
            () -> {
              new Socket(InetAddress.getLoopbackAddress(), port).close();
              return true;
            });
  }

  boolean isAlive(String name) {
    return running.containsKey(name) && running.get(name).isAlive();
  }

  /** Returns the id of the process, or of the one that it runs in turn. */
  long pid(String name) {
    return running.get(name).children().findAny().orElse(running.get(name).toHandle()).pid();
  }

  /** Sends SIGTERM, and returns the exit code. */
  @CanIgnoreReturnValue
  int stop(String name) {
    running.get(name).destroy();
    return awaitEnd(name);
  }

  int awaitEnd(String name) {
    User.patiently().until(() -> !isAlive(name));
    return running.get(name).exitValue();
  }

  /** As kill -9. */
  void kill(String... names) {
    List<Process> doomed =
        Stream.of(names).flatMap(name -> Stream.ofNullable(running.get(name))).toList();
    doomed.stream().flatMap(Process::descendants).forEach(ProcessHandle::destroyForcibly);
    doomed.forEach(Process::destroyForcibly);
    doomed.forEach(process -> process.onExit().join());
  }

  private void killAll() {
    kill(running.keySet().toArray(String[]::new));
  }

  @Override
  public void close() {
    killAll();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
  }
}
