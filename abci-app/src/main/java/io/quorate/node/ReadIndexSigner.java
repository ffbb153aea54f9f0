package io.quorate.node;

import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.ReadIndex;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.Environment;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Signs how far this node has come, for linearizable reads. */
final class ReadIndexSigner {
  /** Anyone may ask, so this bounds what strangers cost. Each peer asks once for many readers. */
  private static final int SIGNATURES_A_SECOND = 4_000;

  private final Store store;
  private final SigningKey key;
  private final Release release;
  private final String chainId;
  private final long vouchedHeight;
  private final Environment environment;
  private Deadline secondEnds;
  private int signatures;
  private Optional<ValidatorSet> validators = Optional.empty();
  private long validatorsHeight = -1;

  /**
   * Takes the last height at which the key had voted when the node started. A vote vouches for the
   * state before its block, which a store that was restored or rolled back may lack for a while.
   */
  ReadIndexSigner(
      Store store,
      SigningKey key,
      Release release,
      String chainId,
      long votedHeight,
      Environment environment) {
    this.store = store;
    this.key = key;
    this.release = release;
    this.chainId = chainId;
    this.vouchedHeight = votedHeight - 1;
    this.environment = environment;
    this.secondEnds = environment.deadline(Duration.ZERO);
  }

  /** Throws {@link NodeFailure} if the node cannot sign just now. */
  QueryWire.SignedReadIndex sign(Hash nonces) {
    countSignature();
    Store.Version newest =
        store.newest().orElseThrow(() -> new NodeFailure("This node has no state yet.", true));
    long height =
        newest.height() < vouchedHeight
            ? vouchedHeight
            : SystemRecords.head(newest.state().find(SystemKeys.HEAD)).getHeight();
    return ReadIndex.sign(chainId, nonces, height, environment.now(), release, key);
  }

  /** Whether these signers make a quorum of the validators, as far as this node knows them. */
  boolean isQuorum(List<PublicKey> signers) {
    return validators().filter(set -> set.isQuorum(set.powerOf(signers))).isPresent();
  }

  boolean isValidator(PublicKey other) {
    return validators().filter(set -> set.keys().contains(other)).isPresent();
  }

  private synchronized Optional<ValidatorSet> validators() {
    store
        .newest()
        .filter(newest -> newest.height() != validatorsHeight)
        .ifPresent(
            newest -> {
              validators = Optional.of(Roster.of(newest.state()).set());
              validatorsHeight = newest.height();
            });
    return validators;
  }

  private synchronized void countSignature() {
    if (secondEnds.hasPassed()) {
      secondEnds = environment.deadline(Duration.ofSeconds(1));
      signatures = 0;
    }
    if (++signatures > SIGNATURES_A_SECOND) {
      throw new NodeFailure("This node is asked for too many read indexes.", true);
    }
  }
}
