package io.quorate.monitor;

import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.LightClient;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out why this node gets no blocks, if that is its own engine's doing. An engine whose
 * consensus has failed logs that once, and goes on answering as if it were well.
 */
final class EngineWatch {
  static final Duration INTERVAL = Duration.ofSeconds(4);

  private static final Logger LOG = LoggerFactory.getLogger(EngineWatch.class);

  /** The engine refuses a block that is dated this far ahead of its clock. */
  private static final Duration TOLERANCE = Duration.ofSeconds(60);

  private enum Cause {
    SILENT,
    SLOW_CLOCK,
    NO_PEERS,
    STOPPED
  }

  private record Finding(Cause cause, String words) {}

  private final MonitorSettings settings;
  private final Function<NodeAddress, EngineRpc> asking;
  private final Duration patience;
  private final Environment environment;
  private long height = -1;
  private Deadline blockDue;
  private Optional<Cause> suspected = Optional.empty();
  private volatile Optional<Finding> confirmed = Optional.empty();

  EngineWatch(
      MonitorSettings settings,
      Duration heartbeat,
      Function<NodeAddress, EngineRpc> asking,
      Environment environment) {
    this.settings = settings;
    this.asking = asking;
    this.patience = heartbeat.plus(INTERVAL);
    this.environment = environment;
    this.blockDue = environment.deadline(patience);
  }

  /** Returns what is wrong with the engine, and what to do about it. */
  Optional<String> trouble() {
    return confirmed.map(Finding::words);
  }

  /**
   * Takes the node's height, and whether something else explains why that stands still. A finding
   * counts once two looks in a row agree on it.
   */
  void look(long now, boolean explained) {
    if (now != height || explained) {
      height = now;
      blockDue = environment.deadline(patience);
    }
    Optional<Finding> found = blockDue.hasPassed() ? diagnose() : Optional.empty();
    Optional<Cause> cause = found.map(Finding::cause);
    Optional<Finding> sure = cause.equals(suspected) ? found : Optional.empty();
    if (sure.isPresent() && !cause.equals(confirmed.map(Finding::cause))) {
      LOG.error("ENGINE DOWN! {}", sure.get().words());
    }
    suspected = cause;
    confirmed = sure;
  }

  private Optional<Finding> diagnose() {
    EngineRpc engine = asking.apply(settings.engine());
    Optional<Long> peers = Survey.ask(engine, engine::peerCount);
    if (peers.isEmpty()) {
      return finding(
          Cause.SILENT,
          "The engine does not answer at "
              + settings.engine()
              + ". Start it with 'quorate engine', or see in its log why it ended.");
    }
    Optional<VerifiedHeader> newest = newestHeader();
    Duration ahead =
        newest
            .map(header -> Duration.between(environment.now(), header.time()))
            .orElse(Duration.ZERO);
    if (ahead.compareTo(TOLERANCE.minus(patience)) > 0) {
      return finding(
          Cause.SLOW_CLOCK,
          "This machine's clock is at least "
              + ahead.toSeconds()
              + " s behind the validators', and the engine refuses any block that is dated "
              + TOLERANCE.toSeconds()
              + " s ahead of it. Set the clock, and then restart the node and its engine.");
    }
    if (newest.filter(header -> header.height() > height).isEmpty()
        || !Survey.ask(engine, engine::isFollowing).orElse(false)) {
      return Optional.empty();
    }
    String behind =
        "The chain has gone on to height "
            + newest.get().height()
            + ", and this node stays at "
            + height
            + ". ";
    return peers.get() == 0
        ? finding(
            Cause.NO_PEERS,
            behind
                + "Its engine has no peers. Check persistent_peers in config.toml, and the"
                + " firewalls.")
        : finding(
            Cause.STOPPED,
            behind
                + "Its engine has peers, and takes no block from them. Its log says why, after"
                + " 'CONSENSUS FAILURE'. Put that right, and then restart the node and its"
                + " engine.");
  }

  private Optional<VerifiedHeader> newestHeader() {
    Scheduler scheduler = environment.scheduler();
    return Stream.concat(Stream.of(settings.engine()), settings.peers().stream())
        .map(asking)
        .map(
            node ->
                scheduler.async(
                    () -> Survey.ask(node, () -> LightClient.from(settings.trust()).newest(node))))
        .toList()
        .stream()
        .flatMap(answer -> scheduler.join(answer).stream())
        .max(Comparator.comparingLong(VerifiedHeader::height));
  }

  private static Optional<Finding> finding(Cause cause, String words) {
    return Optional.of(new Finding(cause, words));
  }
}
