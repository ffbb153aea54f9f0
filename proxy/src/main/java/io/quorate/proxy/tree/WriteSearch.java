package io.quorate.proxy.tree;

import static java.util.stream.Collectors.joining;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.CommandId;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.shards.ShardClients;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/**
 * Looks for a write by its id. It has never run only if the chain that it was sent to proves that,
 * so for an id that names none, every shard must.
 */
record WriteSearch(ShardClients shards, ChainClient main, Path profileFile) {
  /** Throws {@link InputException} if there is no record, and the write may be another chain's. */
  WriteStatus find(CommandId id) {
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
    for (CompletableFuture<WriteStatus> answer : answers) {
      Optional<WriteStatus> ran =
          main.scheduler()
              .join(answer.handle((status, failure) -> Optional.ofNullable(status)))
              .filter(status -> status.record().isPresent());
      if (ran.isPresent()) {
        return ran.get();
      }
    }
    WriteStatus missing =
        answers.stream()
            .map(main.scheduler()::join)
            .min(Comparator.comparing(status -> status.fate() == Fate.Missing.NEVER))
            .orElseThrow();
    if (named.isEmpty()) {
      checkNoOtherChain(id);
    }
    return missing;
  }

  /** A record and an expiry are final at any height. Only "not yet" may be a lagging node's. */
  private static WriteStatus on(ChainClient chain, CommandId id) {
    ProvedState state = chain.readSettled();
    Fate fate = state.fate(id.envelope());
    if (fate == Fate.Missing.NOT_YET && chain.hearsQuorum()) {
      state = chain.read();
      fate = state.fate(id.envelope());
    }
    return new WriteStatus(id, chain, state, fate, null);
  }

  private void checkNoOtherChain(CommandId id) {
    String own = Printable.word(main.chainId());
    if (!id.chainId().isEmpty()) {
      throw new InputException(
          "That write was sent to the chain %s, and this profile trusts %s, which has no record of"
              + " it. Ask through a profile of that chain.",
          Printable.word(id.chainId()), own);
    }
    Set<String> others = new TreeSet<>(Profile.chainsBeside(profileFile));
    shards.numbers().forEach(shard -> others.remove(shards.get(shard).chainId()));
    if (!others.isEmpty()) {
      throw new InputException(
          "The chain %s has no record of that write, but its id names no chain, and you also have a"
              + " profile of %s. Ask there, or add @CHAIN to the id to say where it was sent.",
          own, others.stream().map(Printable::word).collect(joining(" and ")));
    }
  }
}
