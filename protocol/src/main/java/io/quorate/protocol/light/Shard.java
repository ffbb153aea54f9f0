package io.quorate.protocol.light;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One shard as the others know it.
 *
 * @param validators the hash of the set that signs its headers from a height on
 * @param nodes where its nodes may be found
 * @param seen the highest of its states that the knower's state depends on
 */
public record Shard(String chainId, long from, Hash validators, List<String> nodes, long seen) {
  public static final int FIRST = 1;
  private static final String MARK = ".shard-";

  /** The engine's own limit. */
  private static final int CHAIN_ID_BYTES = 50;

  public Shard {
    nodes = List.copyOf(nodes);
    if (numberOf(chainId) == 0 || from < 1) {
      throw new InputException(
          "A shard needs a height, and a chain id that ends in %sN, not %s.",
          MARK, Printable.brief(chainId));
    }
    Limits.check("The chain id", Bytes.utf8(chainId).size(), "bytes", CHAIN_ID_BYTES);
    Limits.check("The shard", nodes.size(), "addresses", Limits.SHARD_NODES);
    nodes.forEach(
        node -> Limits.check("An address", Bytes.utf8(node).size(), "bytes", Limits.NAME_BYTES));
  }

  public static Shard of(Trust root, List<String> nodes) {
    return new Shard(
        root.chainId(), root.firstHeight(), root.sets().firstEntry().getValue(), nodes, 0);
  }

  /**
   * Returns which shard a chain is, or 0 if it is a whole tree. Every header bears the id, so
   * nobody can hide that.
   */
  public static int numberOf(String chainId) {
    int mark = chainId.lastIndexOf(MARK);
    String number = mark < 0 ? "" : chainId.substring(mark + MARK.length());
    return !number.isEmpty() && number.matches("[1-9][0-9]?") ? Integer.parseInt(number) : 0;
  }

  public static int numberOf(VerifiedHeader header) {
    return numberOf(header.header().getChainId());
  }

  /** Returns how a shard's chain id ends. Number 0 stands for a whole tree. */
  public static String suffix(int number) {
    return number == 0 ? "" : MARK + number;
  }

  /** Refuses a list of shards that does not fit the chain whose genesis it is in. */
  public static void checkTable(String chainId, List<Shard> shards) {
    Limits.check("The tree", shards.size(), "shards", Limits.SHARDS);
    if (shards.isEmpty()
        ? numberOf(chainId) != 0
        : shards.size() == 1
            || shards.stream().noneMatch(shard -> shard.chainId.equals(chainId))
            || IntStream.range(0, shards.size()).anyMatch(i -> shards.get(i).number() != i + 1)) {
      throw new InputException(
          "A chain whose id ends in %sN must list two or more shards in order, itself among them."
              + " No other chain may list any.",
          MARK);
    }
  }

  public static Shard decode(ShardWire.Peer wire) {
    return new Shard(
        wire.getChainId(),
        wire.getFrom(),
        Hash.from(Bytes.of(wire.getValidators())),
        wire.getNodesList(),
        wire.getSeen());
  }

  public int number() {
    return numberOf(chainId);
  }

  public Trust trust() {
    return Trust.startingAt(chainId, from, validators);
  }

  public Shard seenAt(long height) {
    return new Shard(chainId, from, validators, nodes, Math.max(seen, height));
  }

  /**
   * Moves on to a verified header's validators, if they are new. Those before them then count no
   * more.
   */
  public Shard after(VerifiedHeader header, long setSince) {
    return (setSince > from
            ? new Shard(chainId, setSince, header.validators().hash(), nodes, seen)
            : this)
        .seenAt(header.stateHeight());
  }

  public ShardWire.Peer encode() {
    return ShardWire.Peer.newBuilder()
        .setChainId(chainId)
        .setFrom(from)
        .setValidators(validators.toByteString())
        .addAllNodes(nodes)
        .setSeen(seen)
        .build();
  }
}
