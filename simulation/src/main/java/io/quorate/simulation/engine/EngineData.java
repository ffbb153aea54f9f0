package io.quorate.simulation.engine;

import static java.util.Objects.requireNonNull;

import io.quorate.abci.Abci;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What an engine keeps on disk. Each part is saved in a step of its own, so a crash can come
 * between them.
 */
public final class EngineData {
  final NavigableMap<Long, DecidedBlock> blocks = new TreeMap<>();
  final NavigableMap<Long, Abci.FinalizeBlockReply> outputs = new TreeMap<>();
  final NavigableMap<Long, ChainState> states = new TreeMap<>();

  ChainState state() {
    return requireNonNull(states.lastEntry()).getValue();
  }

  long newestBlock() {
    return blocks.isEmpty() ? 0 : blocks.lastKey();
  }

  /**
   * As {@code cometbft rollback}: forgets the last block's outputs and keeps the block. Returns the
   * height that it is then at.
   */
  public long rollBack() {
    if (newestBlock() == state().height()) {
      states.pollLastEntry();
    }
    return state().height();
  }

  void prune(long below) {
    blocks.headMap(below).clear();
    outputs.headMap(below).clear();
    states.headMap(below - 1).clear();
  }
}
