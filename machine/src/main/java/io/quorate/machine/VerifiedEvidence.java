package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.Rules;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Evidence whose header a shard's validators have signed, as this shard's own state knows them.
 *
 * @param heard what that shard's state rests on in turn
 */
record VerifiedEvidence(
    ShardWire.Evidence evidence, VerifiedHeader header, long setSince, List<Shard> heard) {
  /** Checks evidence that this shard's state is going to rest on. */
  static VerifiedEvidence inStep(ShardWire.Evidence evidence, MeteredState view, Rules rules) {
    VerifiedEvidence said = of(evidence, view, rules);
    return checked(
        () -> {
          ProvedPage peers =
              ProvedPage.verify(said.header.appHash(), SystemKeys.ALL_PEERS, evidence.getPeers());
          if (!peers.rest().isEmpty() || peers.leaves().size() > Limits.SHARDS) {
            throw new VerificationException(Rule.PROOF_COMPLETE, "That is not its list of shards.");
          }
          return new VerifiedEvidence(
              evidence,
              said.header,
              said.setSince,
              peers.leaves().stream().map(SystemRecords::peer).toList());
        });
  }

  static VerifiedEvidence of(ShardWire.Evidence evidence, MeteredState view, Rules rules) {
    Leaf peer =
        evidence.getShard() > Limits.SHARDS
            ? null
            : view.find(SystemKeys.peer(Math.max(0, evidence.getShard())));
    if (peer == null) {
      throw refusal(Rule.SAME_CHAIN);
    }
    return checked(
        () -> {
          long height = evidence.getHeader().getSignedHeader().getHeader().getHeight();
          Trust trust =
              SystemRecords.peer(peer)
                  .trust()
                  .judgingVotesBy(rules.votes())
                  .through(evidence.getHandoversList(), height, handover -> {});
          return new VerifiedEvidence(
              evidence,
              trust.verify(evidence.getHeader()),
              trust.setAt(height).getKey(),
              List.of());
        });
  }

  /**
   * Runs a check that reads nothing but evidence. Even signed bytes may be nonsense, so any
   * exception refuses them.
   */
  static <T> T checked(Supplier<T> check) {
    try {
      return check.get();
    } catch (RuntimeException e) {
      throw refusal(e instanceof VerificationException broken ? broken.rule() : Rule.WELL_FORMED);
    }
  }

  static CommandFailure refusal(Rule rule) {
    return new CommandFailure(Code.BAD_EVIDENCE, rule.name());
  }

  int shard() {
    return evidence.getShard();
  }

  /** Reads a page, which must cover all the ranges. */
  <T> T read(int page, Ranges ranges, Function<ProvedPage, T> reader) {
    return readSome(
        page,
        ranges,
        proved -> {
          if (!proved.rest().isEmpty()) {
            throw new VerificationException(Rule.PROOF_COMPLETE, "The page ends early.");
          }
          return reader.apply(proved);
        });
  }

  /** Reads a leaf that must be there, and its attachment. */
  <T> T read(Bytes key, BiFunction<Leaf, Supplier<Bytes>, T> reader) {
    return read(
        0,
        Ranges.of(Range.only(key)),
        page -> {
          Leaf leaf = page.find(key);
          if (leaf == null) {
            throw new VerificationException(Rule.FOLLOWS_FROM_EVIDENCE, "The record is absent.");
          }
          return reader.apply(leaf, () -> page.attachment(leaf));
        });
  }

  <T> T readSome(int page, Ranges ranges, Function<ProvedPage, T> reader) {
    return checked(
        () -> reader.apply(ProvedPage.verify(header.appHash(), ranges, evidence.getPages(page))));
  }

  /** Records that this shard's state now rests on that one, and so on all that that one does. */
  void note(MeteredState books) {
    update(shard(), known -> known.after(header, setSince), books);
    heard.forEach(
        other ->
            update(
                other.number(),
                known ->
                    known.chainId().equals(other.chainId()) ? known.seenAt(other.seen()) : known,
                books));
  }

  private static void update(int shard, UnaryOperator<Shard> change, MeteredState books) {
    Leaf peer = books.find(SystemKeys.peer(shard));
    if (peer != null) {
      books.put(SystemRecords.peerLeaf(change.apply(SystemRecords.peer(peer))));
    }
  }
}
