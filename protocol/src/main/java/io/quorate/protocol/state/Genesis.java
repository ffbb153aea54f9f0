package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;

/**
 * What a new chain's state holds.
 *
 * @param threshold how many admins must approve an admin statement
 * @param shards if the chain is a shard, all of its tree's in order, itself included
 */
public record Genesis(
    String chainId,
    Roster validators,
    boolean open,
    List<PublicKey> admins,
    int threshold,
    List<Statement.Grant> grants,
    List<Shard> shards,
    Rules rules) {

  public Genesis(
      String chainId,
      Roster validators,
      boolean open,
      List<PublicKey> admins,
      int threshold,
      List<Statement.Grant> grants) {
    this(chainId, validators, open, admins, threshold, grants, List.of(), Rules.NEWEST);
  }

  public Genesis {
    shards = List.copyOf(shards);
    Shard.checkTable(chainId, shards);
    Limits.check(
        "The genesis", validators.set().members().size(), "validators", rules.mostValidators());
    admins = admins.stream().distinct().toList();
    grants = List.copyOf(grants);
    if (threshold < 1 || threshold > Math.max(1, admins.size())) {
      throw new InputException(
          "The threshold must be from 1 to the number of admins (%d), not %d.",
          admins.size(), threshold);
    }
    if (!open && admins.isEmpty() && grants.isEmpty()) {
      throw new InputException(
          "Nobody could ever write to this chain: it is closed, and has no admin and no grant.");
    }
  }

  /** Returns the same chain as a shard. */
  public Genesis asShard(int number, List<Shard> all) {
    return new Genesis(
        all.get(number - 1).chainId(), validators, open, admins, threshold, grants, all, rules);
  }

  public Genesis under(Rules other) {
    return new Genesis(chainId, validators, open, admins, threshold, grants, shards, other);
  }

  public Trie state() {
    List<Leaf> leaves = new ArrayList<>();
    leaves.add(new Leaf(KeyPath.ROOT.key(), Entry.NONE.encode()));
    leaves.add(
        new Leaf(
            SystemKeys.CHAIN,
            Bytes.of(
                StateWire.Chain.newBuilder()
                    .setRules(rules.version())
                    .setChainId(chainId)
                    .setOpen(open)
                    .setThreshold(threshold)
                    .setShard(Shard.numberOf(chainId))
                    .setShards(shards.size())
                    .build())));
    shards.forEach(shard -> leaves.add(SystemRecords.peerLeaf(shard)));
    leaves.addAll(validators.leaves());
    admins.forEach(admin -> leaves.add(new Leaf(SystemKeys.admin(admin), SystemKeys.PRESENT)));
    grants.forEach(
        grant ->
            leaves.add(
                new Leaf(SystemKeys.grant(grant.holder(), grant.prefix()), SystemKeys.PRESENT)));
    return Trie.of(leaves);
  }
}
