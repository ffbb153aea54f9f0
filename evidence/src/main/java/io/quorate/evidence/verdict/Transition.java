package io.quorate.evidence.verdict;

import static java.util.stream.Collectors.toSet;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.dispute.Alarm;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.protocol.wire.QueryWire;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the evidence proves of the step from a block to its outputs. It counts no heads: only
 * running the block tells right from wrong.
 */
final class Transition {
  private final CheckedEvidence checked;
  private final Optional<Reexecution> reexecution;
  private final List<VerifiedHeader> headers;
  private final Optional<Outputs> signed;
  private final List<Claim> claims;
  private final Optional<Difference> difference;

  Transition(
      CheckedEvidence checked, Optional<Reexecution> reexecution, List<QueryWire.Proof> states) {
    this.checked = checked;
    this.reexecution = reexecution;
    this.headers = checked.nextAgainst(right());
    this.signed = next().map(Outputs::signedIn);
    this.claims = checked.claimsAgainst(right().or(() -> signed));
    this.difference =
        reexecution.flatMap(
            run ->
                Difference.find(
                    run, states, wrong().stream().map(Outputs::appHash).collect(toSet())));
  }

  Optional<VerifiedHeader> next() {
    return headers.stream().findFirst();
  }

  Optional<Outputs> right() {
    return reexecution.map(Reexecution::right);
  }

  /** Returns each wrong answer that somebody signed: the header's first, then by app hash. */
  List<Outputs> wrong() {
    return stated().filter(this::isWrong).toList();
  }

  List<PublicKey> claimers(Outputs outputs) {
    return claims.stream()
        .filter(claim -> claim.outputs().equals(outputs))
        .map(Claim::signer)
        .toList();
  }

  List<PublicKey> headerSigners(Outputs outputs) {
    return headers.stream()
        .filter(header -> Outputs.signedIn(header).equals(outputs))
        .flatMap(header -> header.signerKeys().stream())
        .distinct()
        .toList();
  }

  List<PublicKey> convicted() {
    return wrong().stream()
        .flatMap(
            outputs -> Stream.concat(headerSigners(outputs).stream(), claimers(outputs).stream()))
        .distinct()
        .toList();
  }

  /** Returns the validators that did not answer some monitor, by its word. */
  List<PublicKey> silent() {
    Set<PublicKey> named =
        checked.alarms().stream().flatMap(alarm -> alarm.silent().stream()).collect(toSet());
    return checked.block().validators().keys().stream().filter(named::contains).toList();
  }

  Optional<Difference> difference() {
    return difference;
  }

  VerdictKind kind() {
    ValidatorSet validators = checked.block().validators();
    if (signed.filter(this::isWrong).isPresent()) {
      return VerdictKind.FAULTY_QUORUM;
    }
    if (validators.powerOf(convicted()) > 0) {
      boolean stalled =
          signed.isEmpty()
              && !accusers(false).isEmpty()
              && !validators.isQuorum(validators.powerOf(claimers(right().orElseThrow())));
      return stalled || validators.isBlockedBy(convicted())
          ? VerdictKind.SPLIT
          : VerdictKind.FAULTY_MINORITY;
    }
    if (reexecution.isEmpty() && stated().count() > 1) {
      return VerdictKind.UNDECIDED;
    }
    if (checked.alarms().stream()
        .anyMatch(alarm -> !alarm.isDisagreement() && validators.isBlockedBy(alarm.silent()))) {
      return VerdictKind.UNREACHABLE;
    }
    boolean refuted = reexecution.isPresent() && signed.isPresent() && !accusers(true).isEmpty();
    return refuted || !convicted().isEmpty() ? VerdictKind.FALSE_ACCUSATION : VerdictKind.UNDECIDED;
  }

  /** Whether the chain went on, and nobody who contradicted its header still does. */
  boolean isOver() {
    return signed
        .filter(outputs -> !isWrong(outputs))
        .map(outputs -> Set.copyOf(claimers(outputs)))
        .filter(agreeing -> claims.stream().map(Claim::signer).allMatch(agreeing::contains))
        .filter(agreeing -> reexecution.isPresent() || agreeing.containsAll(accusers(true)))
        .isPresent();
  }

  /** Adds the parts of the evidence that counted. */
  void addTo(DisputeWire.Evidence.Builder evidence) {
    reexecution.ifPresent(
        run ->
            evidence
                .setReadProof(run.readProof())
                .addAllTransactions(
                    run.block().transactions().stream().map(Bytes::toByteString).toList()));
    headers.forEach(header -> evidence.addNext(header.encode()));
    claims.forEach(claim -> evidence.addClaims(claim.signed()));
    checked.alarms().forEach(alarm -> evidence.addAlarms(alarm.signed()));
    difference.map(Difference::states).ifPresent(evidence::addAllStates);
  }

  private List<PublicKey> accusers(boolean disagreement) {
    return checked.alarms().stream()
        .filter(alarm -> alarm.isDisagreement() == disagreement)
        .map(Alarm::signer)
        .toList();
  }

  private Stream<Outputs> stated() {
    return Stream.concat(
            headers.stream().map(Outputs::signedIn),
            claims.stream()
                .map(Claim::outputs)
                .sorted(Comparator.comparing(outputs -> outputs.appHash().bytes())))
        .distinct();
  }

  private boolean isWrong(Outputs outputs) {
    return right().filter(right -> !right.equals(outputs)).isPresent();
  }
}
