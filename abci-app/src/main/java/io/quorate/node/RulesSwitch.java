package io.quorate.node;

import io.quorate.abci.Abci;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.Release;
import io.quorate.protocol.Rules;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Trie;
import io.quorate.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the engine and the machine which rules the next block has, and stops a node whose release
 * lacks them.
 */
record RulesSwitch(Release release) {
  private static final Logger LOG = LoggerFactory.getLogger(RulesSwitch.class);

  /** Returns the rules of the block after a version, or throws {@link OutdatedReleaseException}. */
  Rules after(Store.Version version) {
    int next = versionAfter(version);
    if (!release.has(next)) {
      throw new OutdatedReleaseException(
          next,
          release,
          Upgrade.dueAt(version.height() + 1, version.state())
              .map(due -> due.releases(version.state()))
              .orElse(List.of()));
    }
    return Rules.of(next);
  }

  /** As {@link #after}, whether or not this release has them. */
  static int versionAfter(Store.Version version) {
    return Upgrade.rulesAt(version.height() + 1, version.state());
  }

  /**
   * Returns what to tell the engine after a block, if the next begins new rules. The engine then
   * puts their version into its headers, and an engine that was not told refuses those. That is how
   * a node of the first release, which knows of no upgrades, stops before it computes anything
   * wrong.
   */
  static Optional<Abci.ConsensusParams> update(long height, Trie after) {
    return Upgrade.dueAt(height + 1, after).map(due -> parameters(due.rules()));
  }

  static Abci.ConsensusParams parameters(int rules) {
    return Abci.ConsensusParams.newBuilder()
        .setVersion(Abci.ConsensusParams.Version.newBuilder().setApp(rules))
        .build();
  }

  /**
   * Has a node that stopped just before new rules run its last block again. If the first release
   * ran that block, it told the engine nothing, and the engine would refuse the next for good.
   */
  static void repeatLastBlock(Store store, Supplier<OptionalLong> rollBackEngine) {
    store
        .newest()
        // The engine can go back only to a block that it has run, and not to a state that it has
        // fetched.
        .filter(
            last ->
                store.note(last.height() - 1).isPresent()
                    && Upgrade.dueAt(last.height() + 1, last.state()).isPresent())
        .ifPresent(
            last ->
                rollBackEngine
                    .get()
                    .ifPresentOrElse(
                        kept -> {
                          store.discardFrom(kept + 1);
                          LOG.info(
                              "New rules begin at height {}. The node goes on from height {}.",
                              last.height() + 1,
                              kept);
                        },
                        () ->
                            LOG.warn(
                                "New rules begin at height {}, and the engine was started before"
                                    + " the node. If it stays at height {}, stop both, and start"
                                    + " the node first.",
                                last.height() + 1,
                                last.height())));
  }
}
