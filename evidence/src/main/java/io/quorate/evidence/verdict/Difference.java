package io.quorate.evidence.verdict;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.trie.Comparison;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.StateWire;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Where a wrong state parts from the right one, as far as the evidence shows both.
 *
 * @param keys the keys whose values differ
 * @param first the first command whose outcome differs, or else the first that wrote a leaf that
 *     differs
 */
record Difference(
    List<QueryWire.Proof> states, List<Verdict.DifferingKey> keys, Optional<Position> first) {
  /** A command, by its transaction's position in the block and its own in that. */
  record Position(int transaction, int index, Command command) {}

  static Optional<Difference> find(
      Reexecution reexecution, List<QueryWire.Proof> states, Set<Hash> wrongRoots) {
    return CheckedEvidence.attempt(
        () -> {
          for (QueryWire.Proof state : states.subList(0, 2)) {
            Limits.check("A state", state.getSerializedSize(), "bytes", Limits.REPLY_BYTES);
            Limits.check("A state", state.getAttachmentsCount(), "attachments", Limits.PAGE_LEAVES);
          }
          List<Trie> shown = states.subList(0, 2).stream().map(ShownTrie::read).toList();
          Hash rightRoot = reexecution.right().appHash();
          Trie right =
              shown.stream().filter(trie -> trie.hash().equals(rightRoot)).findAny().orElseThrow();
          Trie wrong =
              shown.stream()
                  .filter(
                      trie -> !trie.hash().equals(rightRoot) && wrongRoots.contains(trie.hash()))
                  .findAny()
                  .orElseThrow();
          List<Bytes> differing = Comparison.differingKeys(right, wrong);
          return new Difference(
              states.subList(0, 2),
              differing.stream()
                  .filter(KeyPath::isKey)
                  .map(
                      key ->
                          new Verdict.DifferingKey(
                              KeyPath.fromKey(key), value(right, key), value(wrong, key)))
                  .filter(key -> !key.right().equals(key.wrong()))
                  .toList(),
              firstCommand(reexecution, wrong, Set.copyOf(differing)));
        });
  }

  private static Optional<HeldValue> value(Trie state, Bytes key) {
    return Optional.ofNullable(state.find(key)).map(leaf -> Entry.decode(leaf.record()).value());
  }

  private static Optional<Position> firstCommand(
      Reexecution reexecution, Trie wrong, Set<Bytes> differing) {
    Map<Bytes, Integer> positions = new HashMap<>();
    List<Bytes> block = reexecution.block().transactions();
    for (int position = 0; position < block.size(); position++) {
      Bytes bytes = block.get(position);
      Envelope envelope =
          CheckedEvidence.attempt(() -> Transaction.decode(bytes))
              .flatMap(Transaction::envelope)
              .orElse(null);
      positions.putIfAbsent(
          envelope != null ? envelope.id().bytes() : Hash.of(bytes).bytes(), position);
      if (envelope != null && differing.contains(SystemKeys.record(envelope.id()))) {
        Optional<Integer> index =
            CheckedEvidence.attempt(
                () -> firstOutcome(envelope, reexecution.executed().state(), wrong));
        if (index.isPresent()) {
          return Optional.of(
              new Position(position, index.get(), envelope.commands().get(index.get())));
        }
      }
    }
    return reexecution.executed().changes().stream()
        .filter(
            change ->
                differing.contains(change.key().slice(0, change.key().size() - Integer.BYTES)))
        .findFirst()
        .map(leaf -> Messages.parse(StateWire.Change.parser(), leaf.record(), "change"))
        // A change that finishes another shard's command has no command in this block.
        .filter(change -> positions.containsKey(Bytes.of(change.getTransaction())))
        .map(
            change -> {
              int position = requireNonNull(positions.get(Bytes.of(change.getTransaction())));
              return new Position(
                  position,
                  change.getCommand(),
                  Transaction.decode(block.get(position)).commands().get(change.getCommand()));
            });
  }

  private static int firstOutcome(Envelope envelope, Trie right, Trie wrong) {
    List<Outcome> ours = outcomes(right, envelope);
    List<Outcome> theirs = outcomes(wrong, envelope);
    return IntStream.range(0, envelope.commands().size())
        .filter(
            i -> i >= Math.min(ours.size(), theirs.size()) || !ours.get(i).equals(theirs.get(i)))
        .findFirst()
        .orElseThrow();
  }

  private static List<Outcome> outcomes(Trie state, Envelope envelope) {
    Leaf leaf = state.find(SystemKeys.record(envelope.id()));
    return leaf == null ? List.of() : TxRecord.read(leaf, state.attachment(leaf)).outcomes();
  }
}
