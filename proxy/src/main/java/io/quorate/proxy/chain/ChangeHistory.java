package io.quorate.proxy.chain;

import io.quorate.client.Change;
import io.quorate.client.History;
import io.quorate.client.NotKeptException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The changes of a key, or of it and all beneath it. Each state proves when the last one before it
 * was, so none can be left out.
 */
public record ChangeHistory(ChainClient chain, KeyPath key, boolean recursive) {
  /**
   * Returns changes up to a state, newest first: whole blocks, until there are at least so many.
   */
  public History history(ProvedState upTo, int least) {
    if (least < 1) {
      throw new InputException("The number of changes must be 1 or more, not %d.", least);
    }
    List<Change> found = new ArrayList<>();
    ShardWire.Location location =
        upTo.shard() == 0 || key.isRoot()
            ? ShardWire.Location.getDefaultInstance()
            : upTo.location(key.directory());
    long height = last(upTo);
    try {
      for (long bytes = 0;
          height >= Math.max(firstHeight(), location.getHeight())
              && found.size() < least
              && bytes < Limits.REPLY_BYTES; ) {
        List<Change> block = new ArrayList<>(in(height));
        Collections.reverse(block);
        found.addAll(block);
        bytes +=
            block.stream().mapToLong(change -> change.value().map(Bytes::size).orElse(0)).sum();
        height--;
        height = lastBefore(height + 1);
      }
    } catch (NotKeptException e) {
      // The caller gets what is kept, and this failure when it asks for more.
      if (found.isEmpty()) {
        throw e;
      }
    }
    return height < location.getHeight()
        ? new History(upTo.height(), found, location.getOriginHeight(), location.getOrigin(), false)
        : new History(
            upTo.height(), found, height, upTo.shard(), height > 0 && height < firstHeight());
  }

  long firstHeight() {
    return chain.light().profile().trust().firstHeight();
  }

  /**
   * Returns a height, up to the state's, after which nothing of these keys changed; 0 if nothing
   * ever did.
   */
  long last(ProvedState state) {
    List<KeyPath> lineage = key.lineage();
    Map<Bytes, Leaf> leaves =
        state.leaves(
            lineage.stream()
                .flatMap(path -> Stream.of(path.key(), SystemKeys.removal(path)))
                .toList());
    Entry nearest =
        lineage.stream()
            .flatMap(path -> Stream.ofNullable(leaves.get(path.key())))
            .findFirst()
            .map(leaf -> Entry.decode(leaf.record()))
            .orElse(Entry.NONE);
    if (leaves.containsKey(key.key()) && (recursive || nearest.value() != null)) {
      return Math.min(state.height(), recursive ? nearest.height() : nearest.valueHeight());
    }
    // What is absent last changed when it, or a tree that held it, was removed.
    long removed =
        lineage.stream()
            .mapToLong(path -> SystemRecords.removal(leaves.get(SystemKeys.removal(path))))
            .max()
            .orElse(0);
    return Math.min(state.height(), Math.min(nearest.height(), removed));
  }

  long lastBefore(long height) {
    return last(chain.readAt(height - 1));
  }

  /** Returns one block's changes of these keys, in order. */
  List<Change> in(long height) {
    ProvedState state = chain.readAt(height);
    StateWire.Head head = state.head();
    if (head.getHeight() != height || head.getChanges().isEmpty()) {
      return List.of();
    }
    Range own = Range.under(key.key());
    return state
        .changes(
            Hash.from(Bytes.of(head.getChanges())),
            recursive ? Ranges.of(own, key.descendants()) : Ranges.of(own),
            (page, leaf) -> change(head, page, leaf))
        .stream()
        .sorted(Comparator.comparingInt(Change::position))
        .toList();
  }

  private Change change(StateWire.Head head, ProvedPage page, Leaf leaf) {
    var record = Messages.parse(StateWire.Change.parser(), leaf.record(), "change");
    Optional<Bytes> value =
        record.getValueHash().isEmpty() ? Optional.empty() : Optional.of(page.attachment(leaf));
    if (value.filter(given -> !Hash.of(given).matches(record.getValueHash())).isPresent()) {
      throw new VerificationException(
          Rule.ATTACHMENT, "A changed value does not hash to what its leaf says.");
    }
    int end = leaf.key().size() - Integer.BYTES;
    Optional<String> signer =
        Optional.of(record.getSigner())
            .filter(bytes -> !bytes.isEmpty())
            .map(bytes -> PublicKey.of(bytes).toString());
    return new Change(
        chain.shard(),
        head.getHeight(),
        java.nio.ByteBuffer.wrap(leaf.key().toArray()).getInt(end),
        Instant.ofEpochMilli(head.getTime()),
        KeyPath.fromKey(leaf.key().slice(0, end)).toString(),
        value,
        signer,
        signer.map(
            signed ->
                new CommandId(TxId.decode(Bytes.of(record.getTransaction())), record.getCommand())
                    .toString()));
  }
}
