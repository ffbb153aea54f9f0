package io.quorate.node;

import io.quorate.protocol.Release;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Trie;
import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the chain that this validator is ready, once the admins have ordered an upgrade to rules
 * that its release has.
 */
final class UpgradeAnnouncer {
  private static final Logger LOG = LoggerFactory.getLogger(UpgradeAnnouncer.class);

  private static final Duration AGAIN = Duration.ofSeconds(5);

  private final Release release;
  private final OwnCommands commands;
  private final Environment environment;
  private Deadline due;
  private Optional<Upgrade> logged = Optional.empty();

  UpgradeAnnouncer(Release release, OwnCommands commands, Environment environment) {
    this.release = release;
    this.commands = commands;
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
                    && upgrade.awaits(commands.key().publicKey(), state))
        .ifPresent(this::announce);
  }

  private void announce(Upgrade upgrade) {
    due = environment.deadline(AGAIN);
    if (commands.send(upgrade.announcement(release))) {
      LOG.info("Announced that this validator is ready for rules {}.", upgrade.rules());
    }
  }
}
