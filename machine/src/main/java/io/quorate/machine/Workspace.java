package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a command's writes go: the block's {@link Overlay}, or a lane's {@link SpeculativeRun}.
 * Each write returns what undoes it.
 */
interface Workspace {
  /**
   * What the block has written to a key: a leaf, or null for a deletion. A path's leaf has its
   * value alone.
   */
  record Cell(@Nullable Leaf leaf) {}

  /**
   * What a change of a value means for the directories above it.
   *
   * @param lineage the value's path, and then its ancestors
   */
  record Carry(List<KeyPath> lineage, Tally change, boolean deletion) {}

  BaseState base();

  /** Returns null unless the block has written to the key. */
  @Nullable Cell read(Bytes key);

  Runnable write(Bytes key, Cell cell);

  Runnable carry(Carry carry);

  /** Returns the state after all earlier commands, which a range or a tally needs. */
  Overlay whole();
}
