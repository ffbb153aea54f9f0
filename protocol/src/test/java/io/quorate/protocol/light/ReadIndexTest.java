package io.quorate.protocol.light;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.Release;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.wire.QueryWire;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReadIndexTest {
  private static final List<SigningKey> KEYS =
      IntStream.range(0, 5)
          .mapToObj(i -> new SigningKey(Hash.of(Bytes.utf8("key" + i)).bytes()))
          .toList();
  private static final ValidatorSet FOUR =
      new ValidatorSet(
          KEYS.subList(0, 4).stream()
              .map(key -> new ValidatorSet.Member(key.publicKey(), 10))
              .toList());
  private static final List<Bytes> NONCES = Stream.of("a", "b", "c").map(Bytes::utf8).toList();

  @Test
  void oneSignatureAnswersEachOfItsNoncesAndNothingElse() {
    List<QueryWire.SignedReadIndex> answers = sign(0, 7);
    for (int place = 0; place < NONCES.size(); place++) {
      assertThat(
              ReadIndex.verify(answers.get(place), "chain", NONCES.get(place))
                  .map(ReadIndex::height))
          .hasValue(7L);
    }
    QueryWire.SignedReadIndex first = answers.get(0);
    assertThat(ReadIndex.verify(first, "chain", Bytes.utf8("later"))).isEmpty();
    assertThat(ReadIndex.verify(first, "other", NONCES.get(0))).isEmpty();
    assertThat(
            ReadIndex.verify(
                first.toBuilder().setIndex(first.getIndex().toBuilder().setHeight(6)).build(),
                "chain",
                NONCES.get(0)))
        .isEmpty();
    assertThat(
            ReadIndex.verify(
                first.toBuilder().setSigner(KEYS.get(1).publicKey().toByteString()).build(),
                "chain",
                NONCES.get(0)))
        .isEmpty();
  }

  @Test
  void aLiarCanNeitherLowerTheIndexNorKeepItHigh() {
    assertThat(ReadIndex.ofQuorum(List.of(index(0, 0), index(1, 5), index(2, 9)), FOUR))
        .hasValue(9);
    assertThat(
            ReadIndex.ofQuorum(
                List.of(index(0, 1_000_000), index(1, 5), index(2, 9), index(3, 9)), FOUR))
        .hasValue(9);
  }

  @Test
  void strangersAndRepeatsMakeNoQuorum() {
    List<ReadIndex> heard = List.of(index(0, 5), index(0, 6), index(1, 5), index(4, 5));
    assertThat(ReadIndex.ofQuorum(heard, FOUR)).isEmpty();
    assertThat(ReadIndex.timeOfQuorum(heard, FOUR)).isEmpty();
  }

  @Test
  void theTimeLiesBetweenHonestClocks() {
    for (long lie : List.of(0L, 1_000_000L)) {
      assertThat(
              ReadIndex.timeOfQuorum(List.of(index(0, lie), index(1, 50), index(2, 51)), FOUR)
                  .orElseThrow())
          .isBetween(Instant.ofEpochSecond(50), Instant.ofEpochSecond(51));
    }
  }

  /** Its clock shows the same number as its height. */
  private static List<QueryWire.SignedReadIndex> sign(int signer, long height) {
    return ReadIndex.withPaths(
        ReadIndex.sign(
            "chain",
            Merkle.root(NONCES),
            height,
            Instant.ofEpochSecond(height),
            Release.THIS,
            KEYS.get(signer)),
        NONCES);
  }

  private static ReadIndex index(int signer, long height) {
    return ReadIndex.verify(sign(signer, height).get(0), "chain", NONCES.get(0)).orElseThrow();
  }
}
