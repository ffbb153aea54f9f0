package io.quorate.node;

import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Envelope;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the chain that this validator is ready, once the admins have ordered an upgrade to rules
 * that its release has.
 */
final class UpgradeAnnouncer {
  private static final Logger LOG = LoggerFactory.getLogger(UpgradeAnnouncer.class);
  private static final Duration LIFETIME = Duration.ofSeconds(60);
  private static final Duration AGAIN = Duration.ofSeconds(5);

  private final Release release;
  private final SigningKey key;
  private final NodePool engine;
  private final Environment environment;
  private Deadline due;
  private Optional<Upgrade> logged = Optional.empty();

  UpgradeAnnouncer(Release release, SigningKey key, NodePool engine, Environment environment) {
    this.release = release;
    this.key = key;
    this.engine = engine;
    this.environment = environment;
    this.due = environment.deadline(Duration.ZERO);
  }

  void look(Trie state) {
    Optional<Upgrade> scheduled = Upgrade.scheduledIn(state);
    if (!scheduled.equals(logged)) {
      logged = scheduled;
      scheduled
          .filter(upgrade -> !release.has(upgrade.rules()))
          .ifPresent(
              upgrade ->
                  LOG.warn(
                      "The admins have ordered an upgrade to rules {}, and this is {}. Install a"
                          + " newer release, or this node will stop when they begin.",
                      upgrade.rules(),
                      release));
    }
    scheduled
        .filter(
            upgrade ->
                due.hasPassed()
                    && release.has(upgrade.rules())
                    && upgrade.awaits(key.publicKey(), state))
        .ifPresent(upgrade -> announce(upgrade, SystemRecords.chainOf(state).getChainId()));
  }

  private void announce(Upgrade upgrade, String chainId) {
    due = environment.deadline(AGAIN);
    Envelope envelope =
        Envelope.sign(
            chainId,
            environment.randomBytes(Envelope.NONCE_SIZE),
            environment.now().plus(LIFETIME).getEpochSecond(),
            List.of(upgrade.announcement(release)),
            key);
    // A node that is still fetching old blocks may be looking at an order of long ago.
    if (engine.ask(node -> node.isFollowing() && node.broadcast(envelope.encode()))) {
      LOG.info("Announced that this validator is ready for rules {}.", upgrade.rules());
    }
  }
}
