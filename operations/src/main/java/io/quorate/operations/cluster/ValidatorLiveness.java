package io.quorate.operations.cluster;

import static java.util.stream.Collectors.joining;

import io.quorate.client.QuorateException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Roster;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which validators have signed of late, and so whether a chain can spare one. */
public final class ValidatorLiveness {
  private ValidatorLiveness() {}

  public static void checkRestSuffice(ChainClient chain, PublicKey leaving) {
    ProvedState state = chain.read();
    Roster roster = state.roster();
    Set<PublicKey> silent = silent(chain, state.header());
    silent.remove(leaving);
    List<ValidatorSet.Member> rest =
        roster.set().members().stream().filter(member -> !member.key().equals(leaving)).toList();
    if (!rest.isEmpty() && new ValidatorSet(rest).isBlockedBy(List.copyOf(silent))) {
      throw new InputException(
          "No recent block has a signature of %s. If that stays so, the chain halts without %s, and"
              + " no admin can undo that. Remove who is silent first, or add --force.",
          silent.stream().map(roster::nameOf).sorted().collect(joining(" or ")),
          roster.nameOf(leaving));
    }
  }

  /**
   * A header needs only some of the signatures, so this looks back until each validator has had
   * three turns to propose.
   */
  private static Set<PublicKey> silent(ChainClient chain, VerifiedHeader newest) {
    Set<PublicKey> silent = new HashSet<>(newest.validators().keys());
    long first = newest.height() - 3L * silent.size();
    for (long height = newest.height(); height > first && !silent.isEmpty(); height--) {
      long asked = height;
      try {
        VerifiedHeader header =
            chain
                .nodes()
                .ask(Deadline.in(Duration.ofSeconds(2)), node -> chain.light().at(node, asked));
        silent.retainAll(header.validators().keys());
        header.signerKeys().forEach(silent::remove);
      } catch (QuorateException | InputException beforeWhatIsKept) {
        silent.clear();
      }
    }
    return silent;
  }
}
