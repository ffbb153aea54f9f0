package io.quorate.protocol.light;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Format;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.wire.QueryWire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.ToLongFunction;

/**
 * A validator's signed word, given after a reader chose a nonce, that no block above some height
 * had changed its state. The signature of every instance has been checked.
 *
 * <p>A write that finished in block H was proved under header H + 1, so more than 2/3 of the power
 * had run H. Any other such quorum shares an honest validator with that one, and it signs no height
 * below H. docs/trust.md has the whole argument.
 */
public final class ReadIndex {
  private static final Format FORMAT = new Format("QRI", 1, "read index");

  private final PublicKey signer;
  private final QueryWire.ReadIndex body;
  private final QueryWire.SignedReadIndex signed;

  private ReadIndex(QueryWire.SignedReadIndex signed) {
    this.signer = PublicKey.of(signed.getSigner());
    this.body = signed.getIndex();
    this.signed = signed;
  }

  /** Answers all the nonces beneath one Merkle root. */
  public static QueryWire.SignedReadIndex sign(
      String chainId, Hash nonces, long height, Instant time, Release release, SigningKey key) {
    var body =
        QueryWire.ReadIndex.newBuilder()
            .setChainId(chainId)
            .setNonces(nonces.toByteString())
            .setHeight(height)
            .setTime(time.toEpochMilli())
            .setRelease(release.name())
            .setRules(release.newestRules())
            .build();
    return QueryWire.SignedReadIndex.newBuilder()
        .setSigner(key.publicKey().toByteString())
        .setIndex(body)
        .setSignature(key.sign(message(body)).toByteString())
        .build();
  }

  /** Turns an answer to the root of these nonces into an answer to each of them. */
  public static List<QueryWire.SignedReadIndex> withPaths(
      QueryWire.SignedReadIndex signed, List<Bytes> nonces) {
    List<QueryWire.SignedReadIndex> answers = new ArrayList<>();
    for (List<Hash> path : Merkle.paths(nonces)) {
      answers.add(
          signed.toBuilder()
              .setPosition(answers.size())
              .setCount(nonces.size())
              .clearPath()
              .addAllPath(path.stream().map(Hash::toByteString).toList())
              .build());
    }
    return answers;
  }

  /** Returns nothing unless it is validly signed, for this chain and this nonce. */
  public static Optional<ReadIndex> verify(
      QueryWire.SignedReadIndex signed, String chainId, Bytes nonce) {
    QueryWire.ReadIndex body = signed.getIndex();
    boolean sound =
        body.getChainId().equals(chainId)
            && body.getHeight() >= 0
            && signed.getSigner().size() == PublicKey.SIZE
            && body.getNonces().size() == Hash.SIZE
            && signed.getPathList().stream().allMatch(hash -> hash.size() == Hash.SIZE)
            && Merkle.leadsTo(
                Hash.from(Bytes.of(body.getNonces())),
                nonce,
                signed.getPosition(),
                signed.getCount(),
                signed.getPathList().stream().map(hash -> Hash.from(Bytes.of(hash))).toList())
            && PublicKey.of(signed.getSigner())
                .signed(message(body), Bytes.of(signed.getSignature()));
    return sound ? Optional.of(new ReadIndex(signed)) : Optional.empty();
  }

  /**
   * Returns the lowest height that no quorum's word goes beyond, or nothing without a quorum. So a
   * liar who signs a huge height is left out as soon as enough others have answered.
   */
  public static OptionalLong ofQuorum(Collection<ReadIndex> indexes, ValidatorSet validators) {
    return firstWith(indexes, ReadIndex::height, validators, validators::isQuorum);
  }

  /** Returns the median of a quorum's clocks, which lies between two honest ones. */
  public static Optional<Instant> timeOfQuorum(
      Collection<ReadIndex> indexes, ValidatorSet validators) {
    long heard = validators.powerOf(indexes.stream().map(ReadIndex::signer).toList());
    return firstWith(
            indexes,
            index -> index.body.getTime(),
            validators,
            power -> validators.isQuorum(heard) && 2 * power > heard)
        .stream()
        .mapToObj(Instant::ofEpochMilli)
        .findAny();
  }

  public PublicKey signer() {
    return signer;
  }

  public QueryWire.SignedReadIndex signed() {
    return signed;
  }

  public long height() {
    return body.getHeight();
  }

  /** Returns the release that the signer says it runs. */
  public Release release() {
    return new Release(body.getRelease(), body.getRules());
  }

  /** Goes up through the signed numbers until those who signed them have enough power. */
  private static OptionalLong firstWith(
      Collection<ReadIndex> indexes,
      ToLongFunction<ReadIndex> number,
      ValidatorSet validators,
      LongPredicate enough) {
    Set<PublicKey> signers = new HashSet<>();
    for (ReadIndex index : indexes.stream().sorted(Comparator.comparingLong(number)).toList()) {
      signers.add(index.signer);
      if (enough.test(validators.powerOf(signers))) {
        return OptionalLong.of(number.applyAsLong(index));
      }
    }
    return OptionalLong.empty();
  }

  private static Bytes message(QueryWire.ReadIndex body) {
    return FORMAT.prefix().append(Bytes.of(body));
  }
}
