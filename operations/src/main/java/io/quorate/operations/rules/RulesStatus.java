package io.quorate.operations.rules;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Release;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.Upgrade;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ReleaseSurvey;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The rules of one chain, and how ready its validators are for later ones.
 *
 * @param releases what each validator that answered has just signed
 * @param fresh whether the state is linearizable. Without a quorum's answers it is only of a
 *     bounded age
 */
public record RulesStatus(
    ProvedState state, Roster roster, Map<PublicKey, Release> releases, boolean fresh) {
  /** It works amid an upgrade, while too few nodes can serve a linearizable read. */
  public static RulesStatus of(ChainClient chain) {
    ValidatorSet known = chain.readSettled().roster().set();
    Map<PublicKey, Release> releases = ReleaseSurvey.of(chain, known);
    boolean fresh = !chain.settings().stale() && known.isQuorum(known.powerOf(releases.keySet()));
    ProvedState state = fresh ? chain.readLinearizable() : chain.readStale();
    return new RulesStatus(state, state.roster(), releases, fresh);
  }

  public int inForce() {
    return state.chain().getRules();
  }

  public Optional<Upgrade> scheduled() {
    return Upgrade.scheduledIn(state.trie());
  }

  /** Returns the orders that wait for more admins. */
  public List<Proposal> proposed() {
    return state.proposals().stream()
        .filter(proposal -> Upgrade.of(proposal.statement()).isPresent())
        .toList();
  }

  /** Returns the names of the validators who are not known to run a release with these rules. */
  public List<String> unready(int rules) {
    return unreadyKeys(rules).stream().map(roster::nameOf).sorted().toList();
  }

  public boolean hasQuorumFor(int rules) {
    return !roster.set().isBlockedBy(unreadyKeys(rules));
  }

  private List<PublicKey> unreadyKeys(int rules) {
    return roster.set().keys().stream()
        .filter(
            key ->
                Optional.ofNullable(releases.get(key))
                    .filter(release -> release.has(rules))
                    .isEmpty())
        .toList();
  }
}
