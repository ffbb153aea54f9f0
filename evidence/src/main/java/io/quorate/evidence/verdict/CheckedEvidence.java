package io.quorate.evidence.verdict;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.VoteRule;
import io.quorate.protocol.dispute.Alarm;
import io.quorate.protocol.dispute.BlockRef;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.EngineWire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The signed parts of some evidence that hold up and concern its block. All else is left out, so
 * junk can neither convict nor acquit.
 */
record CheckedEvidence(
    List<VerifiedHeader> handovers,
    VerifiedHeader block,
    List<VerifiedHeader> next,
    Optional<VerifiedHeader> rival,
    List<Claim> claims,
    List<Alarm> alarms,
    List<DisputeWire.DoubleVote> doubleVotes) {

  private static final int MOST_STATEMENTS = 10 * Limits.VALIDATORS;

  // What is kept must stay within a report's limits, however it is padded and however many reports
  // are joined.
  private static final int STATEMENT_BYTES = 700;
  private static final int MOST_ALARMS = 64;
  private static final int MOST_HEADERS = 8;

  /** Throws unless the block's own header can be verified. */
  static CheckedEvidence check(
      Trust root, DisputeWire.Evidence given, Predicate<PublicKey> observers) {
    Limits.check(
        "The evidence",
        (long) given.getClaimsCount() + given.getAlarmsCount() + given.getDoubleVotesCount(),
        "claims, alarms and double votes",
        MOST_STATEMENTS);
    root.checkChain(given.getBlock().getSignedHeader().getHeader());
    List<VerifiedHeader> handovers = new ArrayList<>();
    Trust trust =
        root.through(
            given.getHandoversList(),
            given.getBlock().getSignedHeader().getHeader().getHeight(),
            handovers::add);
    VerifiedHeader block = trust.verify(given.getBlock());
    // A block of later rules must not be run by ours, which would convict its honest signers.
    block.rules();
    BlockRef ref = BlockRef.of(block);
    List<VerifiedHeader> next =
        given.getNextList().stream()
            .limit(2 * MOST_HEADERS)
            .flatMap(light -> attempt(() -> trust.after(block).verify(light)).stream())
            .filter(header -> header.height() == block.height() + 1 && header.follows(block.hash()))
            .toList();
    Set<PublicKey> validators = new HashSet<>(block.validators().keys());
    next.forEach(header -> validators.addAll(header.validators().keys()));
    Predicate<PublicKey> heard = observers.or(validators::contains);
    return new CheckedEvidence(
        handovers,
        block,
        next,
        attempt(() -> trust.verify(given.getRival()))
            .filter(
                header -> header.height() == block.height() && !header.hash().equals(block.hash())),
        signedBy(heard, given.getClaimsList(), STATEMENT_BYTES, Claim::verify)
            .filter(claim -> claim.block().equals(ref))
            .toList(),
        signedBy(
                heard,
                given.getAlarmsList(),
                STATEMENT_BYTES + 40 * validators.size(),
                Alarm::verify)
            .filter(alarm -> alarm.block().equals(ref))
            .sorted(Comparator.comparing(alarm -> !block.validators().isBlockedBy(alarm.silent())))
            .filter(firstOfEach(alarm -> List.of(alarm.signer(), alarm.isDisagreement())))
            .limit(MOST_ALARMS)
            .toList(),
        given.getDoubleVotesList().stream()
            .filter(votes -> attempt(() -> conflict(votes, block, root.votes())).orElse(false))
            .filter(firstOfEach(DisputeWire.DoubleVote::getSigner))
            .toList());
  }

  /**
   * Keeps two claims of each signer, the one with the expected outputs first: enough to show a
   * fault and its repair.
   */
  List<Claim> claimsAgainst(Optional<Outputs> expected) {
    Map<PublicKey, Integer> kept = new HashMap<>();
    return claims.stream()
        .filter(firstOfEach(claim -> List.of(claim.signer(), claim.outputs())))
        .sorted(Comparator.comparing(claim -> !expected.equals(Optional.of(claim.outputs()))))
        .filter(claim -> kept.merge(claim.signer(), 1, Integer::sum) <= 2)
        .toList();
  }

  /**
   * Keeps the wrong headers that each add a signer, or else the right one. If it is not known which
   * is which, each kind is kept.
   */
  List<VerifiedHeader> nextAgainst(Optional<Outputs> right) {
    List<VerifiedHeader> wrong =
        next.stream()
            .filter(header -> !right.equals(Optional.of(Outputs.signedIn(header))))
            .toList();
    Map<Optional<Outputs>, Set<PublicKey>> seen = new HashMap<>();
    return wrong.isEmpty()
        ? next.stream().limit(1).toList()
        : wrong.stream()
            .filter(
                header ->
                    seen.computeIfAbsent(
                            right.isPresent() ? right : Optional.of(Outputs.signedIn(header)),
                            kind -> new HashSet<>())
                        .addAll(header.signerKeys()))
            .limit(MOST_HEADERS)
            .toList();
  }

  /**
   * Returns what a check gives, or nothing if it fails in any way: even a signed state may be
   * nonsense.
   */
  static <T> Optional<T> attempt(Supplier<T> check) {
    try {
      return Optional.of(check.get());
    } catch (RuntimeException unsound) {
      return Optional.empty();
    }
  }

  private static boolean conflict(
      DisputeWire.DoubleVote votes, VerifiedHeader block, VoteRule rule) {
    PublicKey signer = PublicKey.of(votes.getSigner());
    EngineWire.CanonicalVote first = votes.getFirst().getVote();
    EngineWire.CanonicalVote second = votes.getSecond().getVote();
    return votes.getSerializedSize() <= STATEMENT_BYTES
        && block.validators().keys().contains(signer)
        && Set.of(EngineHashes.PREVOTE, EngineHashes.PRECOMMIT).contains(first.getType())
        && first.getType() == second.getType()
        && first.getRound() == second.getRound()
        && !first.getBlockId().equals(second.getBlockId())
        && Stream.of(votes.getFirst(), votes.getSecond())
            .allMatch(
                signed ->
                    signed.getVote().getHeight() == block.height()
                        && signed.getVote().getChainId().equals(block.header().getChainId())
                        && rule.accepts(
                            signer,
                            EngineHashes.vote(signed.getVote()),
                            Bytes.of(signed.getSignature())));
  }

  private static <T> Stream<T> signedBy(
      Predicate<PublicKey> heard,
      List<DisputeWire.Signed> given,
      int mostBytes,
      Function<DisputeWire.Signed, T> verifier) {
    return given.stream()
        .filter(signed -> signed.getSerializedSize() <= mostBytes)
        .distinct()
        .filter(signed -> attempt(() -> PublicKey.of(signed.getSigner())).filter(heard).isPresent())
        .flatMap(signed -> attempt(() -> verifier.apply(signed)).stream());
  }

  private static <T> Predicate<T> firstOfEach(Function<T, Object> key) {
    Set<Object> seen = new HashSet<>();
    return item -> seen.add(key.apply(item));
  }
}
