package io.quorate.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.machine.Block;
import io.quorate.machine.Decoder;
import io.quorate.machine.Drill;
import io.quorate.machine.Executed;
import io.quorate.machine.Lanes;
import io.quorate.machine.Machine;
import io.quorate.machine.PartitionLearner;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Genesis;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * What one node does with its blocks, from their bytes to the durable commit, without an engine to
 * share the cores.
 */
final class LoneNode implements AutoCloseable {
  private static final SigningKey KEY = new SigningKey(Hash.of(Bytes.EMPTY).bytes());
  private static final int PER_ENVELOPE = 250;

  final Lanes lanes;
  private final Store store;
  private final Path folder;

  LoneNode(Path folder, PartitionLearner learner, boolean eager) {
    this.folder = folder;
    lanes = new Lanes(learner, eager);
    store = Store.open(folder);
    store.commit(0, genesis(), Bytes.EMPTY);
  }

  static Trie genesis() {
    var validators = new ValidatorSet(List.of(new ValidatorSet.Member(KEY.publicKey(), 10)));
    return new Genesis("chain", new Roster(validators, Map.of()), true, List.of(), 1, List.of())
        .state();
  }

  static Bytes envelope(long height, int turn, List<Command> commands) {
    return Envelope.sign(
            "chain", new ByteWriter().u32(turn).u64(height).toBytes(), 100, commands, KEY)
        .encode();
  }

  /** Returns the seconds that the block took. */
  @CanIgnoreReturnValue
  double run(List<Command> commands) {
    Store.Version before = store.newest().orElseThrow();
    long height = before.height() + 1;
    int each =
        (int)
            Math.min(
                PER_ENVELOPE,
                Limits.TRANSACTION_FUEL
                    / commands.stream().mapToLong(Command::fuel).max().orElseThrow());
    each =
        Math.min(
            each,
            Limits.TRANSACTION_BYTES
                / 2
                / commands.stream()
                    .mapToInt(command -> command.encode().size())
                    .max()
                    .orElseThrow());
    List<Bytes> envelopes = new ArrayList<>();
    for (int i = 0; i < commands.size(); i += each) {
      envelopes.add(envelope(height, i, commands.subList(i, Math.min(commands.size(), i + each))));
    }
    long began = System.nanoTime();
    Executed executed =
        Machine.execute(
            before.state(),
            new Block(height, Instant.EPOCH, envelopes),
            Drill.NONE,
            Decoder.FORGETFUL,
            lanes);
    store.commit(height, executed.state(), Bytes.EMPTY, executed.changes(), false);
    long took = System.nanoTime() - began;
    if (executed.results().stream().anyMatch(result -> result.code() != 0)) {
      throw new IllegalStateException("A command failed: " + executed.results());
    }
    return took / 1e9;
  }

  /**
   * Gives every node the same blocks in turns, and returns each one's commands a second in its
   * median block of the later half.
   */
  static double[] race(List<LoneNode> nodes, Duration span, Supplier<List<Command>> next) {
    List<double[]> rates = new ArrayList<>();
    for (Deadline end = Environment.SYSTEM.deadline(span); !end.hasPassed(); ) {
      List<Command> commands = next.get();
      double[] block = new double[nodes.size()];
      for (int i = 0; i < nodes.size(); i++) {
        int node = (rates.size() + i) % nodes.size();
        block[node] = commands.size() / nodes.get(node).run(commands);
      }
      rates.add(block);
    }
    if (nodes.stream()
            .map(node -> node.store.newest().orElseThrow().state().hash())
            .distinct()
            .count()
        > 1) {
      throw new IllegalStateException("The nodes disagree.");
    }
    return IntStream.range(0, nodes.size())
        .mapToDouble(
            node ->
                Table.median(
                    rates.stream()
                        .skip(rates.size() / 2)
                        .mapToDouble(block -> block[node])
                        .toArray()))
        .toArray();
  }

  @Override
  public void close() {
    lanes.close();
    store.close();
    Disk.delete(folder);
  }
}
