package io.quorate.proxy.profile;

import io.quorate.proxy.rpc.NodeAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a client does about a dishonest quorum.
 *
 * @param judge where to fetch verdicts and to report forks
 * @param witnesses nodes whose headers must be the same as those of the node in use
 * @param firstFalseHeader from this header on, a checked verdict says that the chain is false
 */
public record Safeguards(
    @Nullable NodeAddress judge, List<NodeAddress> witnesses, long firstFalseHeader) {
  public static final Safeguards NONE = new Safeguards(null, List.of(), Long.MAX_VALUE);

  public Safeguards {
    witnesses = List.copyOf(witnesses);
  }

  /** Takes the other's Judge and witnesses where this has none, and the earlier false header. */
  public Safeguards orElse(Safeguards other) {
    return new Safeguards(
        judge != null ? judge : other.judge,
        witnesses.isEmpty() ? other.witnesses : witnesses,
        Math.min(firstFalseHeader, other.firstFalseHeader));
  }

  public static Safeguards judgedBy(@Nullable NodeAddress judge) {
    return new Safeguards(judge, List.of(), Long.MAX_VALUE);
  }

  public Safeguards falseFrom(long header) {
    return new Safeguards(judge, witnesses, header);
  }
}
