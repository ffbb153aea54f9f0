package io.quorate.judge;

import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.protocol.wire.DisputeWire;
import java.util.Comparator;
import java.util.Optional;

/**
 * Joins two verdicts on one matter. No later report takes back what an earlier one proved, except
 * that a fork keeps the one pair of headers that convicts most.
 */
final class CaseMerging {
  private CaseMerging() {}

  /**
   * Returns what the topics of a job's cases begin with. Wrong votes on a job make one case,
   * whichever height their reports are about.
   */
  static String jobTopic(long number) {
    return "job " + number + " ";
  }

  /** Returns what makes two verdicts on one chain and height the same case. */
  static String topic(Verdict verdict) {
    return switch (verdict.kind()) {
      case FORK, DOUBLE_SIGNING -> verdict.kind().label();
      default ->
          verdict
              .job()
              .map(job -> jobTopic(job.number()) + verdict.kind().label())
              .orElseGet(() -> "outputs of " + verdict.block().hash());
    };
  }

  static DisputeWire.Evidence join(Verdict earlier, Verdict later) {
    DisputeWire.Evidence first = earlier.evidence();
    DisputeWire.Evidence second = later.evidence();
    if (earlier.kind() == VerdictKind.FORK) {
      Comparator<Verdict> strength =
          Comparator.<Verdict>comparingInt(verdict -> verdict.convicted().size())
              .thenComparing(verdict -> verdict.evidence().hasReadProof());
      return strength.compare(later, earlier) > 0 ? second : first;
    }
    if (first.hasJob()) {
      return first.toBuilder()
          .setJob(first.getJob().toBuilder().addAllVotes(second.getJob().getVotesList()))
          .build();
    }
    var joined =
        first.toBuilder()
            .addAllClaims(second.getClaimsList())
            .addAllAlarms(second.getAlarmsList())
            .addAllDoubleVotes(second.getDoubleVotesList())
            .addAllStates(second.getStatesList());
    if (earlier.right().isEmpty() && second.hasReadProof()) {
      joined
          .setReadProof(second.getReadProof())
          .clearTransactions()
          .addAllTransactions(second.getTransactionsList());
    }
    if (second.getHandoversCount() < first.getHandoversCount()) {
      joined.clearHandovers().addAllHandovers(second.getHandoversList());
    }
    return joined.addAllNext(second.getNextList()).build();
  }

  /** Returns the evidence of a fork, if the two know different headers after their block. */
  static Optional<DisputeWire.Evidence> fork(Verdict earlier, Verdict later) {
    return earlier
        .next()
        .flatMap(
            one ->
                later
                    .next()
                    .filter(other -> !other.hash().equals(one.hash()))
                    .map(
                        other ->
                            DisputeWire.Evidence.newBuilder()
                                .addAllHandovers(later.evidence().getHandoversList())
                                .addHandovers(later.block().encode())
                                .setBlock(one.encode())
                                .setRival(other.encode())
                                .build()));
  }
}
