package io.quorate.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotFileTest {
  private static final Ranges ALL = Ranges.of(new Range(Bytes.EMPTY, Bytes.fromHex("ff")));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, Limits.PAGE_LEAVES, 3_500})
  void aStateComesBackWhole(int keys) throws IOException {
    Trie state = state(keys);
    try (Store store = Store.open(folder)) {
      store.commit(0, state(2), Bytes.EMPTY);
      SnapshotFile.load(
          new ByteArrayInputStream(written(state)),
          state.hash(),
          store,
          9,
          UnaryOperator.identity());
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.oldestHeight()).hasValue(9);
      assertThat(Recorder.prove(store.at(9).orElseThrow().state(), ALL, true, 5_000))
          .isEqualTo(Recorder.prove(state, ALL, true, 5_000));
    }
  }

  @Test
  void noChangedByteAndNoShortFileIsTaken() throws IOException {
    Trie state = state(4);
    byte[] whole = written(state);
    for (int i = 0; i < whole.length; i++) {
      byte[] changed = whole.clone();
      changed[i] = (byte) (changed[i] ^ (1 << i % 8));
      for (byte[] damaged : List.of(changed, Arrays.copyOf(whole, i))) {
        assertThatThrownBy(
                () -> SnapshotFile.check(new ByteArrayInputStream(damaged), state.hash()),
                "byte %d",
                i)
            .isInstanceOfAny(InputException.class, VerificationException.class);
      }
    }
  }

  @Test
  void aFileThatFailsHalfWayLeavesNoVersion() throws IOException {
    Trie state = state(3_500);
    byte[] whole = written(state);
    try (Store store = Store.open(folder)) {
      assertThatExceptionOfType(InputException.class)
          .isThrownBy(
              () ->
                  SnapshotFile.load(
                      new ByteArrayInputStream(whole, 0, whole.length - 1),
                      state.hash(),
                      store,
                      9,
                      UnaryOperator.identity()));
      assertThat(store.newest()).isEmpty();
    }
  }

  private static Trie state(int keys) {
    return Trie.of(
        IntStream.range(0, keys)
            .mapToObj(
                i -> {
                  Bytes value = Bytes.utf8(("value " + i).repeat(i % 3 == 0 ? 10 : 1));
                  HeldValue held = HeldValue.of(value);
                  return new Leaf(
                      KeyPath.parse("k" + i).key(),
                      new Entry(1, held, Tally.NONE).encode(),
                      held.isLong() ? Attachment.of(value) : null);
                })
            .toList());
  }

  private static byte[] written(Trie state) throws IOException {
    var out = new ByteArrayOutputStream();
    SnapshotFile.write(state, out);
    return out.toByteArray();
  }
}
