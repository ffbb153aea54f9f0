package io.quorate.operations.host;

import io.quorate.proxy.Environment;
import io.quorate.store.Store;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The machine on which nodes run: its processes, ports and stores. A simulation gives its own. */
public interface Host {
  Environment environment();

  /** Tells the operator what is going on. */
  void progress(String message);

  /** Returns the engine's binary, which may have to be built first. */
  Path engine();

  /** Starts one of Quorate's servers with the command line's arguments, and returns at once. */
  void startServer(Daemon daemon, String heap, List<String> arguments);

  /** Starts the engine with its own arguments, and returns at once. */
  void startEngine(Daemon daemon, List<String> arguments);

  /**
   * Has a stopped node's engine forget its last block's outputs, and returns the height that it is
   * then at.
   */
  long rollBackEngine(Path home);

  /** Returns a daemon's process id if it runs. */
  Optional<Long> processOf(Daemon daemon);

  /** Returns the process id of an engine with this folder as its home, whoever started it. */
  Optional<Long> engineIn(Path home);

  /** Asks the processes to end, kills those that do not, and returns when all are gone. */
  void stop(List<Daemon> daemons);

  boolean isFree(int port);

  boolean accepts(SocketAddress address);

  Store openStore(Path folder);

  default boolean isRunning(Daemon daemon) {
    return processOf(daemon).isPresent();
  }
}
