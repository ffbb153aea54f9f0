package io.quorate.protocol.light;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.VoteRule;
import io.quorate.protocol.wire.EngineWire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Which validator set signs a chain's headers from which height on. It begins with what the user
 * supplied and grows only by handovers.
 *
 * @param sets the hash of each set, by the first height that it is known to sign
 */
public record Trust(String chainId, NavigableMap<Long, Hash> sets, VoteRule votes) {
  public static final String ANOTHER_SHARD =
      "That is another shard: name a node of this one, or choose that one with --shard.";

  public Trust {
    if (sets.isEmpty()) {
      throw new InputException("Trust needs a validator set to start from.");
    }
    sets = Collections.unmodifiableNavigableMap(new TreeMap<>(sets));
  }

  public Trust(String chainId, NavigableMap<Long, Hash> sets) {
    this(chainId, sets, VoteRule.ENGINE);
  }

  public static Trust startingAt(String chainId, long height, Hash validators) {
    return new Trust(chainId, new TreeMap<>(Map.of(height, validators)));
  }

  /** Starts from a header whose hash the user got from a source of their own. */
  public static Trust fromHeader(EngineWire.Header header, Hash supplied) {
    Hash actual = EngineHashes.header(header);
    if (!actual.equals(supplied)) {
      throw new VerificationException(
          Rule.COMMIT_MATCHES_HEADER,
          "Its header %d has the hash %s, not %s.",
          header.getHeight(),
          actual,
          supplied);
    }
    return startingAt(
        header.getChainId(), header.getHeight(), Hash.from(Bytes.of(header.getValidatorsHash())));
  }

  public Trust judgingVotesBy(VoteRule rule) {
    return new Trust(chainId, sets, rule);
  }

  public long firstHeight() {
    return sets.firstKey();
  }

  /** Returns the hash of the validators with which it begins. */
  public Hash firstValidators() {
    return sets.firstEntry().getValue();
  }

  /**
   * Returns what people compare to see that they trust the same beginnings. It takes a tree's
   * chains in order.
   */
  public static Hash fingerprint(List<Trust> chains) {
    return Hash.of(
        Bytes.utf8(
            chains.stream()
                .map(
                    one ->
                        one.chainId + " " + one.firstHeight() + " " + one.firstValidators() + "\n")
                .collect(joining())));
  }

  /**
   * Whether this is of a root's chain, and has the same validators there if it reaches back that
   * far.
   */
  public boolean agreesWith(Trust root) {
    return chainId.equals(root.chainId)
        && (firstHeight() > root.firstHeight()
            || setAt(root.firstHeight()).getValue().equals(root.sets.firstEntry().getValue()));
  }

  /**
   * Returns the set that signs the height as far as is known, with the height at which it began.
   */
  public Map.Entry<Long, Hash> setAt(long height) {
    Map.Entry<Long, Hash> set = sets.floorEntry(height);
    if (set == null) {
      throw new VerificationException(
          Rule.KNOWN_VALIDATORS,
          "Header %d is from before height %d, where trust begins.",
          height,
          firstHeight());
    }
    return set;
  }

  /** Returns the trust that also knows the set which this header hands over to, if it does. */
  public Trust after(VerifiedHeader header) {
    if (!header.isHandover()) {
      return this;
    }
    NavigableMap<Long, Hash> more = new TreeMap<>(sets);
    more.putIfAbsent(header.height() + 1, header.nextValidators());
    return new Trust(chainId, more, votes);
  }

  /**
   * Returns the trust that also knows what these handovers below a height lead to. Those from
   * before its root are passed over.
   */
  public Trust through(
      List<EngineWire.LightBlock> handovers, long height, Consumer<VerifiedHeader> each) {
    Trust trust = this;
    long from = firstHeight();
    for (EngineWire.LightBlock handover : handovers) {
      long at = handover.getSignedHeader().getHeader().getHeight();
      if (at >= from && at < height) {
        VerifiedHeader header = trust.verify(handover);
        trust = trust.after(header);
        from = at + 1;
        Optional.of(header).filter(VerifiedHeader::isHandover).ifPresent(each);
      }
    }
    return trust;
  }

  /** Refuses a header of another chain, which needs no further look. */
  public void checkChain(EngineWire.Header header) {
    if (!header.getChainId().equals(chainId)) {
      throw new VerificationException(
          Rule.SAME_CHAIN,
          "It serves the chain %s, but the trusted chain is %s.%s",
          Printable.brief(header.getChainId()),
          Printable.brief(chainId),
          Set.copyOf(List.of(0, Shard.numberOf(chainId)))
                  .contains(Shard.numberOf(header.getChainId()))
              ? ""
              : " " + ANOTHER_SHARD);
    }
  }

  public VerifiedHeader verify(EngineWire.LightBlock block) {
    return verify(block.getSignedHeader(), ValidatorSet.of(block));
  }

  /** Verifies a header, given the members of the set that it names. */
  public VerifiedHeader verify(EngineWire.SignedHeader signed, ValidatorSet validators) {
    EngineWire.Header header = signed.getHeader();
    checkChain(header);
    Hash known = setAt(header.getHeight()).getValue();
    if (!known.matches(header.getValidatorsHash()) || !known.equals(validators.hash())) {
      throw new VerificationException(
          Rule.KNOWN_VALIDATORS,
          "Header %d comes with a validator set that no handover led to.",
          header.getHeight());
    }
    // Twice what the engine makes. Padding could make a header too large to stand in a verdict.
    if (signed.getSerializedSize() > 1_500 + 250 * validators.members().size()) {
      throw new VerificationException(
          Rule.WELL_FORMED,
          "Header %d is larger than any that the engine makes.",
          header.getHeight());
    }
    Hash hash = EngineHashes.header(header);
    EngineWire.Commit commit = signed.getCommit();
    if (commit.getHeight() != header.getHeight() || !hash.matches(commit.getBlockId().getHash())) {
      throw new VerificationException(
          Rule.COMMIT_MATCHES_HEADER,
          "The signatures that came with header %d are for another header.",
          header.getHeight());
    }
    List<ValidatorSet.Member> signers = signers(commit, validators);
    long power = signers.stream().mapToLong(ValidatorSet.Member::power).sum();
    if (!validators.isQuorum(power)) {
      throw new VerificationException(
          Rule.QUORUM,
          "Header %d is signed by %d of %d voting power, which is not more than 2/3.",
          header.getHeight(),
          power,
          validators.power());
    }
    return new VerifiedHeader(signed, hash, validators, signers);
  }

  private List<ValidatorSet.Member> signers(EngineWire.Commit commit, ValidatorSet validators) {
    List<ValidatorSet.Member> members = validators.members();
    if (commit.getPrecommitsCount() != members.size()) {
      throw new VerificationException(
          Rule.ONE_VOTE_EACH,
          "Header %d has %d votes for %d validators.",
          commit.getHeight(),
          commit.getPrecommitsCount(),
          members.size());
    }
    List<ValidatorSet.Member> signers = new ArrayList<>();
    long forged = 0;
    for (int i = 0; i < members.size(); i++) {
      EngineWire.Precommit vote = commit.getPrecommits(i);
      PublicKey key = members.get(i).key();
      if (vote.getFlag() != VerifiedHeader.FOR_THE_BLOCK) {
        continue;
      }
      if (!key.address().equals(Bytes.of(vote.getValidatorAddress()))) {
        throw new VerificationException(
            Rule.ONE_VOTE_EACH,
            "Header %d has one validator's vote in another's place.",
            commit.getHeight());
      }
      // A bad signature counts as absent. It is slow to refuse, so none is looked at once there can
      // be no quorum.
      if (validators.isQuorum(validators.power() - forged)
          && votes.accepts(
              key,
              EngineHashes.precommit(chainId, commit, vote.getTime()),
              Bytes.of(vote.getSignature()))) {
        signers.add(members.get(i));
      } else {
        forged += members.get(i).power();
      }
    }
    return signers;
  }
}
