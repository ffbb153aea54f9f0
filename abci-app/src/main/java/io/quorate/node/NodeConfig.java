package io.quorate.node;

import io.quorate.machine.Drill;
import io.quorate.monitor.MonitorSettings;
import io.quorate.protocol.SigningKey;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * How a node runs.
 *
 * @param snapshot the file with the first state, if the genesis takes one over
 * @param agent the file that says what to publish in a directory, if it is there
 * @param votedHeight the last height at which the key has voted
 * @param abci where the engine may connect
 * @param sync present if the engine is to fetch its first state from peers
 * @param keep how many heights to keep
 * @param leastFree the node stops when its disk has fewer bytes left
 * @param checkpoint after how many blocks with transactions the lanes get a new map
 * @param capacity the most commands that it runs in a second, or 0 for as many as it can
 * @param monitor asked again from time to time, so that peers can change without a restart
 */
public record NodeConfig(
    Path store,
    Path genesis,
    Path snapshot,
    Path agent,
    SigningKey key,
    long votedHeight,
    List<SocketAddress> abci,
    InetSocketAddress metrics,
    Optional<Sync> sync,
    long keep,
    long leastFree,
    Duration heartbeat,
    Drill drill,
    int lanes,
    long checkpoint,
    int capacity,
    Supplier<MonitorSettings> monitor) {
  /**
   * What a state sync needs.
   *
   * @param relayPort where the engine looks for headers
   * @param renewTrust gives the engine a header to start from that the peers still keep
   */
  public record Sync(int relayPort, Runnable renewTrust) {}
}
