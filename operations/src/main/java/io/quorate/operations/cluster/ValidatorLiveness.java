package io.quorate.operations.cluster;

import static java.util.stream.Collectors.joining;

import io.quorate.client.QuorateException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which validators have signed of late, and so whether a chain can spare one. */
public final class ValidatorLiveness {
  private ValidatorLiveness() {}

  /** Refuses a new validator without whom no block could be made. */
  public static void checkDispensable(ChainClient chain, Statement.AddValidator add) {
    if (2 * add.power() >= chain.read().roster().set().power()) {
      throw new InputException(
          "With a third of the power or more, %s is needed for every block: if its key is wrong or"
              + " its node is down, the chain halts, and no admin can undo that. Check that it runs"
              + " and has caught up, then add --force.",
          add.name());
    }
  }

  public static void checkRestSuffice(ChainClient chain, PublicKey leaving) {
    ProvedState state = chain.read();
    if (Upgrade.scheduledIn(state.trie()).isPresent()) {
      throw new InputException(
          "An upgrade of the rules is scheduled. Without this validator it could begin before"
              + " enough of those who still vote are ready, and the chain would halt. Wait for it,"
              + " or run 'quorate rules upgrade --cancel' first.");
    }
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
                .ask(
                    chain.environment().deadline(Duration.ofSeconds(2)),
                    node -> chain.light().at(node, asked));
        silent.retainAll(header.validators().keys());
        header.signerKeys().forEach(silent::remove);
      } catch (QuorateException | InputException beforeWhatIsKept) {
        silent.clear();
      }
    }
    return silent;
  }
}
