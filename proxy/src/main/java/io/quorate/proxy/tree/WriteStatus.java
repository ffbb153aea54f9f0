package io.quorate.proxy.tree;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.NotKeptException;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.UnknownOutcome;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.runtime.Threads;
import io.quorate.proxy.shards.ShardClients;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/**
 * What became of a write, by a signed state.
 *
 * @param chain the chain that this state is of
 */
public record WriteStatus(CommandId id, ChainClient chain, ProvedState state, Fate fate) {
  /**
   * Finds a write. It has never run only if the chain that it was sent to proves that, so for an id
   * that names none, every shard must.
   *
   * @throws InputException if there is no record, and the write may be another chain's
   */
  public static WriteStatus find(TreeClient tree, CommandId id) {
    ShardClients shards = tree.shards;
    List<Integer> named =
        shards.numbers().stream()
            .filter(
                shard ->
                    shard == Shard.numberOf(id.chainId())
                        && shards.get(shard).chainId().equals(id.chainId()))
            .toList();
    Collection<CompletableFuture<WriteStatus>> answers =
        shards
            .begin(named.isEmpty() ? shards.numbers() : named, shard -> on(shards.get(shard), id))
            .values();
    WriteStatus found =
        answers.stream()
            .flatMap(
                answer ->
                    answer
                        .thenApply(Optional::of)
                        .exceptionally(failure -> Optional.empty())
                        .join()
                        .stream())
            .filter(status -> status.fate instanceof Fate.Ran)
            .findFirst()
            .orElseGet(
                () ->
                    answers.stream()
                        .map(Threads::await)
                        .min(Comparator.comparing(status -> status.fate == Fate.Missing.NEVER))
                        .orElseThrow());
    if (named.isEmpty() && !(found.fate instanceof Fate.Ran)) {
      checkNoOtherChain(tree, id);
    }
    return found;
  }

  /** Returns the outcome, if the write ran. */
  public Optional<Outcome> outcome() {
    return fate instanceof Fate.Ran ran ? Optional.of(ran.record().outcome(id)) : Optional.empty();
  }

  /**
   * Returns how many more admins had to approve when the write ran. Only its block shows whether it
   * was an admin's, so this is 0 if that is from before the profile's trust, or is pruned while no
   * approval of the signer's is pending.
   */
  public long missingApprovals() {
    Outcome outcome =
        outcome().filter(ran -> ran.value().text().matches("[1-9][0-9]{0,8}")).orElse(null);
    if (outcome == null
        || !(fate instanceof Fate.Ran ran)
        || ran.record().height() < chain.light().profile().trust().firstHeight()) {
      return 0;
    }
    try {
      return chain.block(ran.record().height()).command(id).missingApprovals(outcome);
    } catch (NotKeptException e) {
      if (state.proposals().stream()
          .anyMatch(pending -> pending.approvers().contains(ran.record().signer()))) {
        throw e;
      }
      return 0;
    }
  }

  /** Explains why there is no record. */
  public String absence() {
    return switch ((Fate.Missing) fate) {
      case NEVER ->
          id.chainId().isEmpty()
              ? "The write was never applied on the chain "
                  + Printable.word(chain.chainId())
                  + ", and has expired there. This id names no chain, so that says nothing of any"
                  + " other."
              : UnknownOutcome.EXPIRED;
      case NOT_YET ->
          "The write has not been applied by height "
              + state.height()
              + ". It still can be, until the chain signs a header dated after "
              + id.envelope().expiresAt()
              + ", which a halted chain does only once it goes on. Ask again.";
      case TOO_LONG_AGO -> "The chain no longer keeps records of writes that old.";
    };
  }

  public JsonNode receipt() {
    return Receipts.ofWrite(
        state, id, () -> chain.block(((Fate.Ran) fate).record().height()).command(id));
  }

  /** A record and an expiry are final at any height. Only "not yet" may be a lagging node's. */
  private static WriteStatus on(ChainClient chain, CommandId id) {
    ProvedState state = chain.readSettled();
    Fate fate = state.fate(id.envelope());
    if (fate == Fate.Missing.NOT_YET && chain.hearsQuorum()) {
      state = chain.read();
      fate = state.fate(id.envelope());
    }
    return new WriteStatus(id, chain, state, fate);
  }

  private static void checkNoOtherChain(TreeClient tree, CommandId id) {
    String own = tree.main().chainId();
    if (!id.chainId().isEmpty()) {
      throw new InputException(
          "That write was sent to the chain %s, and this profile trusts %s, which has no record of"
              + " it. Ask through a profile of that chain.",
          Printable.word(id.chainId()), Printable.word(own));
    }
    Set<String> others = new TreeSet<>(Profile.chainsBeside(tree.profileFile));
    tree.shards.numbers().forEach(shard -> others.remove(tree.shards.get(shard).chainId()));
    if (!others.isEmpty()) {
      throw new InputException(
          "The chain %s has no record of that write, but its id names no chain, and you also have a"
              + " profile of %s. Ask there, or add @CHAIN to the id to say where it was sent.",
          Printable.word(own), others.stream().map(Printable::word).collect(joining(" and ")));
    }
  }
}
