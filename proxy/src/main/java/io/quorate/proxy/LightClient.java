package io.quorate.proxy;

import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.rpc.EngineRpc;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Fetches headers, follows handovers to their validators, and keeps what it has verified in the
 * profile.
 */
public final class LightClient {
  private final Clock clock;
  private final Map<Hash, ValidatorSet> sets = new ConcurrentHashMap<>();
  private volatile Profile profile;
  private volatile @Nullable VerifiedHeader newest;

  private volatile BiConsumer<EngineRpc, VerifiedHeader> guard = (node, header) -> {};

  public LightClient(Profile profile, Clock clock) {
    this.profile = profile;
    this.clock = clock;
  }

  /** Returns a client that knows only a trust root, and keeps nothing. */
  public static LightClient from(Trust root) {
    return new LightClient(Profile.fresh(List.of(), null, root), Clock.systemUTC());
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
    return header;
  }

  public VerifiedHeader at(EngineRpc node, long height) {
    VerifiedHeader known = newest;
    return verify(
        node, known != null && known.height() == height ? known.signed() : node.header(height));
  }

  /** Returns the known handovers that lead from the trust root to a height. */
  public List<EngineWire.LightBlock> handoversBefore(EngineRpc node, long height) {
    Trust trust = profile.trust();
    return trust.sets().subMap(trust.firstHeight(), false, height, true).keySet().stream()
        .map(from -> authenticate(node, node.header(from - 1)).encode())
        .toList();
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
    while (true) {
      Map.Entry<Long, Hash> set = profile.trust().setAt(header.getHeight());
      if (set.getValue().matches(header.getValidatorsHash())) {
        return verifyUnder(set.getValue(), node, signed);
      }
      if (set.getKey() == header.getHeight()
          || !verifyUnder(set.getValue(), node, lastSignedBy(set, node, header.getHeight()))
              .isHandover()) {
        throw new VerificationException(
            Rule.KNOWN_VALIDATORS,
            "Header %d comes with a validator set that no handover led to.",
            header.getHeight());
      }
    }
  }

  /**
   * Bisects to where the set stops signing. The headers on the way are hints, and are not believed.
   */
  private static EngineWire.SignedHeader lastSignedBy(
      Map.Entry<Long, Hash> set, EngineRpc node, long signedByOthers) {
    long low = set.getKey();
    long high = signedByOthers;
    while (high - low > 1) {
      long middle = low + (high - low) / 2;
      if (set.getValue().matches(node.header(middle).getHeader().getValidatorsHash())) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return node.header(low);
  }

  private VerifiedHeader verifyUnder(Hash set, EngineRpc node, EngineWire.SignedHeader signed) {
    ValidatorSet validators = sets.get(set);
    return accept(
        signed, validators != null ? validators : node.validators(signed.getHeader().getHeight()));
  }

  /** Callers that wait here for the same header find it verified. */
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
