package io.quorate.proxy.chain;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Fetches headers, follows handovers to their validators, and keeps what it has verified in the
 * profile.
 */
public final class LightClient {
  private static final Duration RECENT = Duration.ofMillis(500);

  private final InstantSource clock;
  private final Map<Hash, ValidatorSet> sets = new ConcurrentHashMap<>();
  private volatile Profile profile;
  private volatile @Nullable Deadline refetch;
  private volatile @Nullable VerifiedHeader newest;

  private volatile BiConsumer<EngineRpc, VerifiedHeader> guard = (node, header) -> {};

  public LightClient(Profile profile, InstantSource clock) {
    this.profile = profile;
    this.clock = clock;
  }

  /** Returns a client that knows only a trust root, and keeps nothing. */
  public static LightClient from(Trust root) {
    return new LightClient(Profile.fresh(root, Instant.EPOCH), InstantSource.fixed(Instant.EPOCH));
  }

  /** Has every header pass one more check, which may throw, before it is handed out. */
  void guardWith(BiConsumer<EngineRpc, VerifiedHeader> check) {
    guard = check;
  }

  /** Returns the profile with all that has been verified since. */
  public Profile profile() {
    return profile;
  }

  /** Refuses to go on once validators that have retired since could have lost their keys. */
  public void checkTrustingPeriod() {
    Profile known = profile;
    if (Duration.between(known.trustedAt(), clock.instant()).compareTo(known.trustingPeriod())
        > 0) {
      throw new VerificationFailedException(
          Rule.TRUSTING_PERIOD,
          "This profile last verified the chain at "
              + known.trustedAt().truncatedTo(ChronoUnit.SECONDS)
              + ", which is longer ago than its trusting period. If you still trust the validators"
              + " of that time, run: quorate trust --renew");
    }
  }

  /** Returns the node's newest header, however old. */
  public VerifiedHeader newest(EngineRpc node) {
    return verify(node, node.newestHeader());
  }

  /** Returns the node's newest header, which must not be older than one seen before. */
  public VerifiedHeader current(EngineRpc node) {
    long seen = profile.seenHeight();
    VerifiedHeader header = newest(node);
    if (header.height() < seen) {
      throw new VerificationException(
          Rule.NO_GOING_BACK,
          "Its newest header is %d, but this profile has seen header %d.",
          header.height(),
          seen);
    }
    refetch = node.deadline().scheduler().deadline(RECENT);
    return header;
  }

  /**
   * As {@link #current}, but spares the request if one was made a moment ago. An older header might
   * be of a state that the nodes have pruned.
   */
  VerifiedHeader recent(EngineRpc node) {
    VerifiedHeader known = newest;
    if (known == null
        || refetch == null
        || refetch.hasPassed()
        || known.height() < profile.seenHeight()) {
      return current(node);
    }
    guard.accept(node, known);
    return known;
  }

  /** Returns the validators who sign the header after this one. */
  ValidatorSet validatorsAfter(EngineRpc node, VerifiedHeader header) {
    ValidatorSet next =
        Optional.ofNullable(sets.get(header.nextValidators()))
            .orElseGet(() -> node.validators(header.height() + 1));
    if (!next.hash().equals(header.nextValidators())) {
      throw noHandover(header.height() + 1);
    }
    sets.put(next.hash(), next);
    return next;
  }

  public VerifiedHeader at(EngineRpc node, long height) {
    VerifiedHeader known = newest;
    return verify(
        node, known != null && known.height() == height ? known.signed() : node.header(height));
  }

  /**
   * Returns the handovers that lead to a verified height. Those from before the profile's root are
   * checked only to lead to it: they are for whoever starts from the genesis.
   *
   * <p>It asks even if it knows of none. The validators may have changed and changed back, and
   * another shard may have seen only the first change.
   */
  List<EngineWire.LightBlock> handoversBefore(EngineRpc node, long height) {
    Trust known = profile.trust();

    Trust root =
        Trust.startingAt(
            known.chainId(), known.firstHeight(), known.sets().firstEntry().getValue());
    List<EngineWire.LightBlock> found = new ArrayList<>();
    AtomicReference<Trust> reached = new AtomicReference<>(root);
    node.handovers(
        0,
        height,
        handover -> {
          EngineWire.Header claimed = handover.getSignedHeader().getHeader();
          Trust before =
              found.isEmpty() && claimed.getHeight() < root.firstHeight()
                  ? Trust.startingAt(
                      root.chainId(),
                      claimed.getHeight(),
                      Hash.from(Bytes.of(claimed.getValidatorsHash())))
                  : requireNonNull(reached.get());
          VerifiedHeader header = before.verify(handover);
          reached.set(before.after(header));
          if (header.isHandover()) {
            found.add(header.canonical());
          }
        });
    Trust after = requireNonNull(reached.get());
    if (!after.agreesWith(root)
        || !after.setAt(height).getValue().equals(known.setAt(height).getValue())) {
      throw noHandover(height);
    }
    return found;
  }

  private VerifiedHeader verify(EngineRpc node, EngineWire.SignedHeader signed) {
    VerifiedHeader header = authenticate(node, signed);
    guard.accept(node, header);
    return header;
  }

  /**
   * Checks only that a quorum signed the header. It may be false or forked, which is what a dispute
   * is about.
   */
  public VerifiedHeader authenticate(EngineRpc node, EngineWire.SignedHeader signed) {
    EngineWire.Header header = signed.getHeader();
    VerifiedHeader known = newest;
    if (known != null && known.header().equals(header)) {
      return known;
    }
    profile.trust().checkChain(header);
    Map.Entry<Long, Hash> last = profile.trust().setAt(header.getHeight());
    if (!last.getValue().matches(header.getValidatorsHash())) {
      node.handovers(
          last.getKey(),
          header.getHeight(),
          handover -> accept(handover.getSignedHeader(), ValidatorSet.of(handover)));
    }
    Hash set = profile.trust().setAt(header.getHeight()).getValue();
    if (!set.matches(header.getValidatorsHash())) {
      throw noHandover(header.getHeight());
    }
    ValidatorSet validators = sets.get(set);
    return accept(
        signed, validators != null ? validators : node.validators(signed.getHeader().getHeight()));
  }

  private static VerificationException noHandover(long height) {
    return new VerificationException(
        Rule.KNOWN_VALIDATORS,
        "Header %d comes with a validator set that no handover led to.",
        height);
  }

  /** Callers that wait here for the same header find it verified. */
  @CanIgnoreReturnValue
  private synchronized VerifiedHeader accept(
      EngineWire.SignedHeader signed, ValidatorSet validators) {
    VerifiedHeader known = newest;
    if (known != null && known.header().equals(signed.getHeader())) {
      return known;
    }
    VerifiedHeader header = profile.trust().verify(signed, validators);
    sets.put(validators.hash(), validators);
    profile = profile.after(header, clock.instant());
    if (known == null || header.height() > known.height()) {
      newest = header;
    }
    return header;
  }
}
