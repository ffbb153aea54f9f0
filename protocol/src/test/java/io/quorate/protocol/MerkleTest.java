package io.quorate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MerkleTest {
  @Test
  void aPathProvesItsOwnPlaceAndNoOther() {
    for (int count = 1; count < 20; count++) {
      List<Bytes> items = IntStream.range(0, count).mapToObj(i -> Bytes.utf8("item" + i)).toList();
      for (int index = 0; index < count; index++) {
        for (int claimed = 0; claimed <= count; claimed++) {
          assertThat(
                  Merkle.leadsTo(
                      Merkle.root(items),
                      items.get(index),
                      claimed,
                      count,
                      Merkle.paths(items).get(index)))
              .isEqualTo(claimed == index);
        }
      }
    }
  }
}
