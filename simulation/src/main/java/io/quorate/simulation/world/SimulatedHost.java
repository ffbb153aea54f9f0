package io.quorate.simulation.world;

import io.quorate.operations.host.Daemon;
import io.quorate.operations.host.Host;
import io.quorate.operations.node.NodeHome;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.simulation.network.SimulatedNetwork;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.store.Store;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The simulated world as one operator's process sees it. Each step that starts or stops something
 * takes a moment, in which that process may be killed.
 */
record SimulatedHost(
    Daemons daemons,
    SimulatedNetwork network,
    SimulatedProcess operator,
    Environment environment,
    Consumer<String> listener)
    implements Host {
  private static final Duration STEP = Duration.ofMillis(20);

  @Override
  public void progress(String message) {
    listener.accept(message);
  }

  @Override
  public Path engine() {
    return Path.of("cometbft");
  }

  @Override
  public void startServer(Daemon daemon, String heap, List<String> arguments) {
    operator.sleep(STEP);
    daemons.startServer(daemon, arguments);
  }

  @Override
  public void startEngine(Daemon daemon, List<String> arguments) {
    operator.sleep(STEP);
    daemons.startEngine(new NodeHome(daemon.folder()), arguments.get(0).equals("inspect"));
  }

  @Override
  public long rollBackEngine(Path home) {
    operator.sleep(STEP);
    long height = daemons.engineData(new NodeHome(home)).rollBack();
    operator.sleep(STEP);
    return height;
  }

  @Override
  public Optional<Long> processOf(Daemon daemon) {
    return daemons.idOf(daemon);
  }

  @Override
  public Optional<Long> engineIn(Path home) {
    // Every change to a stopped node's folder begins with this question.
    operator.mayDie();
    return processOf(new NodeHome(home).engine());
  }

  @Override
  public void stop(List<Daemon> stopping) {
    for (Daemon daemon : stopping) {
      operator.sleep(STEP);
      daemons.kill(daemon);
      Disk.delete(daemon.pidFile());
    }
  }

  @Override
  public boolean isFree(int port) {
    return !network.isListening(NodeAddress.loopback(port));
  }

  /** An application has no socket here, and is ready as soon as it is started. */
  @Override
  public boolean accepts(SocketAddress address) {
    return !(address instanceof InetSocketAddress tcp) || !isFree(tcp.getPort());
  }

  @Override
  public Store openStore(Path folder) {
    return daemons.openStore(folder, operator);
  }
}
