package io.quorate.evidence.verdict;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.DisputeWire;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What some evidence proves. It follows from the evidence and a trust root alone, so anyone can
 * reach it again.
 */
public final class Verdict {
  /** A key with its value in the right state and in a wrong one. */
  public record DifferingKey(KeyPath key, Optional<HeldValue> right, Optional<HeldValue> wrong) {}

  private final CheckedEvidence checked;
  private final Optional<Transition> step;
  private final Optional<JobDispute> job;
  private final Roster roster;
  private final VerdictKind kind;
  private final List<PublicKey> convicted;
  private final DisputeWire.Evidence evidence;

  private Verdict(
      CheckedEvidence checked, DisputeWire.Evidence given, Predicate<PublicKey> observers) {
    this.checked = checked;
    this.job =
        checked.rival().isEmpty() ? JobDispute.of(checked, given, observers) : Optional.empty();
    VerifiedHeader block = checked.block();
    var kept =
        DisputeWire.Evidence.newBuilder()
            .addAllHandovers(checked.handovers().stream().map(VerifiedHeader::encode).toList())
            .setBlock(block.encode());
    Optional<Trie> before = Reexecution.stateBefore(block, given);
    Recorder names = new Recorder();
    Optional<Roster> named =
        before.flatMap(state -> CheckedEvidence.attempt(() -> Roster.of(state.observedBy(names))));
    named.ifPresent(found -> kept.setReadProof(names.proofOf(before.orElseThrow())));
    roster =
        job.map(JobDispute::roster)
            .or(() -> named)
            .orElseGet(() -> new Roster(block.validators(), Map.of()));
    if (checked.rival().isPresent()) {
      step = Optional.empty();
      kind = VerdictKind.FORK;
      convicted = signedBoth(block, checked.rival().get());
      kept.setRival(checked.rival().get().encode());
    } else if (job.isPresent()) {
      step = Optional.empty();
      kind = job.get().kind();
      convicted = job.get().convicted();
      job.get().addTo(kept);
    } else if (!checked.doubleVotes().isEmpty()) {
      step = Optional.empty();
      kind = VerdictKind.DOUBLE_SIGNING;
      convicted =
          checked.doubleVotes().stream().map(votes -> PublicKey.of(votes.getSigner())).toList();
      kept.addAllDoubleVotes(checked.doubleVotes());
    } else {
      Transition judged =
          new Transition(
              checked,
              before.flatMap(state -> Reexecution.of(block, state, given)),
              given.getStatesList());
      step = Optional.of(judged);
      kind = judged.kind();
      convicted = judged.convicted();
      judged.addTo(kept);
    }
    evidence = kept.build();
  }

  /**
   * Throws {@link VerificationException} or {@link InputException} if the header of the evidence's
   * block cannot be verified.
   *
   * @param observers those beside the validators whose claims and alarms count
   */
  public static Verdict reach(
      Trust trust, DisputeWire.Evidence evidence, Predicate<PublicKey> observers) {
    return new Verdict(CheckedEvidence.check(trust, evidence, observers), evidence, observers);
  }

  /** Returns the id of the chain that some evidence says it is about. */
  public static String chainOf(DisputeWire.Evidence evidence) {
    return evidence.getBlock().getSignedHeader().getHeader().getChainId();
  }

  public VerdictKind kind() {
    return kind;
  }

  public VerifiedHeader block() {
    return checked.block();
  }

  public Optional<VerifiedHeader> next() {
    return step.flatMap(Transition::next);
  }

  public Optional<VerifiedHeader> rival() {
    return checked.rival();
  }

  public List<PublicKey> convicted() {
    return convicted;
  }

  /** Returns the block's right outputs, if the evidence was enough to run it. */
  public Optional<Outputs> right() {
    return step.flatMap(Transition::right);
  }

  /** Returns the job whose votes it is about, if it is about one. */
  public Optional<JobDefinition> job() {
    return job.map(JobDispute::definition);
  }

  /**
   * Returns the last block that a recovery keeps. One that gave a job a wrong outcome has no right
   * version, and goes.
   */
  public long lastKeptHeight() {
    return firstFalseHeader() - (job.isPresent() ? 2 : 1);
  }

  /**
   * Returns the roots that the state after that block may have. After a fork, it is the one before
   * the two headers, as either signs it.
   */
  public List<Hash> lastKeptRoots() {
    return right()
        .map(outputs -> List.of(outputs.appHash()))
        .orElseGet(
            () ->
                Stream.concat(Stream.of(block()), rival().stream())
                    .map(VerifiedHeader::appHash)
                    .toList());
  }

  public List<DifferingKey> differingKeys() {
    return step.flatMap(Transition::difference).map(Difference::keys).orElse(List.of());
  }

  /** Returns the name under which the findings list a key. */
  public String nameOf(PublicKey key) {
    return roster.nameOf(key);
  }

  /**
   * A quorum can sign a made-up state, in which an honest validator's name stands for one of their
   * own keys.
   */
  public void checkNames(Roster genesis) {
    for (PublicKey key : genesis.set().keys()) {
      if (genesis.names().containsKey(key)
          && roster.names().containsKey(key)
          && !nameOf(key).equals(genesis.nameOf(key))) {
        throw new VerificationException(
            Rule.FOLLOWS_FROM_EVIDENCE,
            "The evidence calls a validator %s, which the genesis calls %s.",
            nameOf(key),
            genesis.nameOf(key));
      }
    }
  }

  /** Whether a validator or an observer asked for this verdict. */
  public boolean isAlarmed() {
    return evidence.getAlarmsCount() > 0;
  }

  /** Whether the evidence also shows that the trouble has ended. */
  public boolean isOver() {
    return step.filter(Transition::isOver).isPresent();
  }

  /** Returns the first header that clients must refuse, or {@link Long#MAX_VALUE}. */
  public long firstFalseHeader() {
    return !kind.endsChain()
        ? Long.MAX_VALUE
        : block().height() + (kind == VerdictKind.FORK ? 0 : 1);
  }

  /** Returns the evidence without the parts that did not count. It gives the same verdict. */
  public DisputeWire.Evidence evidence() {
    return evidence;
  }

  /** Returns the findings as a verdict file states them. */
  public ObjectNode summary() {
    return new VerdictSummary(roster).of(this, checked, step, job);
  }

  /** A validator may rightly sign another block in a later round, so two rounds name nobody. */
  private static List<PublicKey> signedBoth(VerifiedHeader one, VerifiedHeader other) {
    boolean sameRound =
        one.signed().getCommit().getRound() == other.signed().getCommit().getRound();
    return sameRound
        ? one.signerKeys().stream().filter(Set.copyOf(other.signerKeys())::contains).toList()
        : List.of();
  }
}
