package io.quorate.protocol.light;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.Rules;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.VoteRule;
import io.quorate.protocol.wire.EngineWire;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;

/** A header that more than 2/3 of a trusted validator set signed. Only {@link Trust} makes one. */
public final class VerifiedHeader {
  /** The flag of a precommit that is for the commit's block. */
  public static final int FOR_THE_BLOCK = 2;

  private static final Duration CLOCK_DRIFT = Duration.ofSeconds(60);

  private final EngineWire.SignedHeader signed;
  private final Hash hash;
  private final ValidatorSet validators;
  private final List<ValidatorSet.Member> signers;

  VerifiedHeader(
      EngineWire.SignedHeader signed,
      Hash hash,
      ValidatorSet validators,
      List<ValidatorSet.Member> signers) {
    this.signed = signed;
    this.hash = hash;
    this.validators = validators;
    this.signers = List.copyOf(signers);
  }

  public EngineWire.SignedHeader signed() {
    return signed;
  }

  public EngineWire.LightBlock encode() {
    return EngineWire.LightBlock.newBuilder()
        .setSignedHeader(signed)
        .addAllValidators(validators.members().stream().map(ValidatorSet.Member::encode).toList())
        .build();
  }

  /** As {@link #encode}, without anything that no signature covers. */
  public EngineWire.LightBlock canonical() {
    return CanonicalBlock.of(this);
  }

  /** Whether this header builds on the block with that hash. */
  public boolean follows(Hash block) {
    return block.matches(header().getLastBlockId().getHash());
  }

  public List<PublicKey> signerKeys() {
    return signers.stream().map(ValidatorSet.Member::key).toList();
  }

  public EngineWire.Header header() {
    return signed.getHeader();
  }

  public Hash hash() {
    return hash;
  }

  public long height() {
    return header().getHeight();
  }

  public Instant time() {
    return Instant.ofEpochSecond(header().getTime().getSeconds(), header().getTime().getNanos());
  }

  /** A header is fixed before its block runs, so it signs the state after the block before it. */
  public long stateHeight() {
    return height() - 1;
  }

  /**
   * Returns when that state came to be, to the millisecond. A header's time is the median of the
   * votes that committed the block before it.
   */
  public Instant stateTime() {
    return time().truncatedTo(ChronoUnit.MILLIS);
  }

  public Hash appHash() {
    return Hash.from(Bytes.of(header().getAppHash()));
  }

  public ValidatorSet validators() {
    return validators;
  }

  /** Returns the members whose signatures were found valid. */
  public List<ValidatorSet.Member> signers() {
    return signers;
  }

  /**
   * Returns how many signers a receipt states. That leaves out those whom only the engine's rule
   * accepts, if the rest are a quorum, as version 1 of the format does.
   */
  public int statedSigners() {
    EngineWire.Commit commit = signed.getCommit();
    List<PublicKey> strict =
        IntStream.range(0, commit.getPrecommitsCount())
            .filter(
                i -> {
                  EngineWire.Precommit vote = commit.getPrecommits(i);
                  return vote.getFlag() == FOR_THE_BLOCK
                      && VoteRule.STRICT.accepts(
                          validators.members().get(i).key(),
                          EngineHashes.precommit(header().getChainId(), commit, vote.getTime()),
                          Bytes.of(vote.getSignature()));
                })
            .mapToObj(i -> validators.members().get(i).key())
            .toList();
    return validators.isQuorum(validators.powerOf(strict)) ? strict.size() : signers.size();
  }

  /**
   * Returns the rules under which its block runs. Throws {@link OutdatedReleaseException} if this
   * release does not have them.
   */
  @CanIgnoreReturnValue
  public Rules rules() {
    return Rules.of(header().getVersion().getApp());
  }

  public Hash nextValidators() {
    return Hash.from(Bytes.of(header().getNextValidatorsHash()));
  }

  public boolean isHandover() {
    return !header().getNextValidatorsHash().equals(header().getValidatorsHash());
  }

  public void checkFresh(Instant now, Duration maxAge) {
    Duration age = Duration.between(time(), now);
    if (age.compareTo(maxAge) > 0) {
      throw new VerificationException(
          Rule.FRESH,
          "Its newest signed header, %d, is %,d s old, and a read accepts %,d s (--max-age). An"
              + " idle chain's newest header is up to 20 s old, and older just after a start. If"
              + " the chain is live, set this machine's clock.",
          height(),
          age.toSeconds(),
          maxAge.toSeconds());
    }
    if (age.negated().compareTo(CLOCK_DRIFT) > 0) {
      throw new VerificationException(
          Rule.FRESH,
          "Header %d is dated %,d s ahead of this machine's clock. Set the clock.",
          height(),
          age.negated().toSeconds());
    }
  }

  /** Checks that these are the transactions of this header's block. */
  public void checkTransactions(List<Bytes> transactions) {
    if (!EngineHashes.transactions(transactions).matches(header().getDataHash())) {
      throw new VerificationException(
          Rule.BLOCK_CONTENT, "The transactions are not those of the signed block %d.", height());
    }
  }

  /** Checks that these are the results of the block before this header's. */
  public void checkLastResults(List<EngineWire.SignedResult> results) {
    if (!EngineHashes.results(results).matches(header().getLastResultsHash())) {
      throw new VerificationException(
          Rule.BLOCK_CONTENT,
          "The results of block %d are not those that header %d signs.",
          stateHeight(),
          height());
    }
  }
}
