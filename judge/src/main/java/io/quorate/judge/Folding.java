package io.quorate.judge;

import io.quorate.protocol.dispute.Outputs;
import io.quorate.protocol.wire.DisputeWire;
import io.quorate.proxy.verdict.Kind;
import io.quorate.proxy.verdict.Verdict;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Joins two verdicts on one matter. No later report can take back what an earlier one proved. */
final class Folding {
  private Folding() {}

  /** Returns what makes two verdicts on one chain and height the same case. */
  static String topic(Verdict verdict) {
    return switch (verdict.kind()) {
      case FORK, DOUBLE_SIGNING -> verdict.kind().label();
      default -> "outputs of " + verdict.block().hash();
    };
  }

  static DisputeWire.Evidence join(Verdict earlier, Verdict later) {
    DisputeWire.Evidence first = earlier.evidence();
    DisputeWire.Evidence second = later.evidence();
    if (earlier.kind() == Kind.FORK) {
      Comparator<Verdict> strength =
          Comparator.<Verdict>comparingInt(verdict -> verdict.convicted().size())
              .thenComparing(verdict -> verdict.evidence().hasWitness());
      return strength.compare(later, earlier) > 0 ? second : first;
    }
    var joined =
        first.toBuilder()
            .addAllClaims(second.getClaimsList())
            .addAllAlarms(second.getAlarmsList())
            .addAllDoubleVotes(second.getDoubleVotesList())
            .addAllStates(second.getStatesList());
    if (earlier.right().isEmpty() && second.hasWitness()) {
      joined
          .setWitness(second.getWitness())
          .clearTransactions()
          .addAllTransactions(second.getTransactionsList());
    }
    // The header that convicts most is the one to keep. Of equals, max gives the first.
    Optional<Outputs> right = earlier.right().or(later::right);
    Stream.concat(earlier.next().stream(), later.next().stream())
        .max(
            Comparator.comparingInt(
                next ->
                    right.equals(Optional.of(Outputs.signedIn(next))) ? 0 : next.signers().size()))
        .ifPresent(next -> joined.setNext(next.encode()));
    return joined.build();
  }
}
