package io.quorate.proxy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import io.quorate.proxy.rpc.EngineRpc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The state that one signed header commits to. Every answer from it is proved under that header.
 */
public final class Snapshot {
  /** Puts a question to a node, or to one after another. */
  interface Source {
    <T> T ask(Function<EngineRpc, T> question);
  }

  private record Page<T>(List<T> items, Ranges rest) {}

  private final Source source;
  private final VerifiedHeader header;

  Snapshot(Source source, VerifiedHeader header) {
    this.source = source;
    this.header = header;
  }

  /** Returns a snapshot that asks this node alone. */
  static Snapshot through(EngineRpc node, VerifiedHeader header) {
    return new Snapshot(
        new Source() {
          @Override
          public <T> T ask(Function<EngineRpc, T> question) {
            return question.apply(node);
          }
        },
        header);
  }

  public VerifiedHeader header() {
    return header;
  }

  /** Returns the height of the last block that this state includes. */
  public long height() {
    return header.stateHeight();
  }

  /** Returns the key's value, or empty if it is proved to have none. */
  public Optional<Bytes> get(KeyPath key) {
    return all(
            Ranges.of(Range.only(key.key())),
            true,
            (page, leaf) ->
                Optional.ofNullable(Entry.decode(leaf.record()).value())
                    .map(held -> held.read(() -> page.attachment(leaf))))
        .stream()
        .flatMap(Optional::stream)
        .findAny();
  }

  /** Returns what the key's leaf holds; {@link Entry#NONE} if it has none. */
  public Entry entry(KeyPath key) {
    Leaf leaf = leaf(key.key());
    return leaf == null ? Entry.NONE : Entry.decode(leaf.record());
  }

  /** Hands over every child or descendant, a verified page at a time. */
  public void list(KeyPath key, boolean recursive, Consumer<KeyPath> each) {
    scan(
        Ranges.of(recursive ? key.descendants() : key.children()),
        false,
        (page, leaf) -> KeyPath.fromKey(leaf.key()),
        each);
  }

  public StateWire.Head head() {
    return SystemRecords.head(leaf(SystemKeys.HEAD));
  }

  public StateWire.Chain chain() {
    return SystemRecords.chain(leaf(SystemKeys.CHAIN));
  }

  /**
   * Returns the root's entry if the mempool admits the signer's envelopes. One query proves both.
   */
  Optional<Entry> rootIfAdmitted(PublicKey signer) {
    List<Leaf> leaves =
        all(
            Ranges.of(
                Range.only(KeyPath.ROOT.key()),
                Range.only(SystemKeys.CHAIN),
                Range.only(SystemKeys.admin(signer)),
                SystemKeys.grants(signer)),
            false,
            (page, leaf) -> leaf);
    if (leaves.size() < 2) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The state lacks its root or its chain record.");
    }
    return leaves.size() > 2 || SystemRecords.chain(leaves.get(1)).getOpen()
        ? Optional.of(Entry.decode(leaves.get(0).record()))
        : Optional.empty();
  }

  public Fate fate(TxId id) {
    return fates(List.of(id)).get(0);
  }

  /**
   * Returns the fate of each envelope, of which there must be fewer than {@link
   * Limits#QUERY_RANGES}.
   */
  List<Fate> fates(List<TxId> ids) {
    Map<Bytes, TxRecord> records = new HashMap<>();
    scan(
        Ranges.ofKeys(ids.stream().map(SystemKeys::record).toList()),
        true,
        (page, leaf) -> Map.entry(leaf.key(), TxRecord.read(leaf, page.attachment(leaf))),
        found -> records.put(found.getKey(), found.getValue()));
    // Only expired records are dropped, so the head record matters only once one of these has
    // expired.
    boolean expired = ids.stream().anyMatch(id -> id.isExpiredAt(header.time()));
    StateWire.Head head = expired ? head() : StateWire.Head.getDefaultInstance();
    return ids.stream()
        .<Fate>map(
            id -> {
              TxRecord record = records.get(SystemKeys.record(id));
              return record != null
                  ? new Fate.Ran(record)
                  : Fate.Missing.of(id, head, header.time());
            })
        .toList();
  }

  private @Nullable Leaf leaf(Bytes key) {
    return all(Ranges.of(Range.only(key)), false, (page, leaf) -> leaf).stream()
        .findAny()
        .orElse(null);
  }

  private <T> List<T> all(
      Ranges ranges, boolean attachments, BiFunction<ProvedPage, Leaf, T> reader) {
    List<T> items = new ArrayList<>();
    scan(ranges, attachments, reader, items::add);
    return items;
  }

  /**
   * The reader runs inside the question, so a node whose attachment is false is passed over too.
   */
  private <T> void scan(
      Ranges ranges,
      boolean attachments,
      BiFunction<ProvedPage, Leaf, T> reader,
      Consumer<T> each) {
    Ranges rest = ranges;
    while (!rest.isEmpty()) {
      Ranges asked = rest;
      Page<T> page =
          source.ask(
              node -> {
                ProvedPage proved =
                    ProvedPage.verify(
                        header.appHash(),
                        asked,
                        node.prove(OptionalLong.of(height()), asked, attachments));
                return new Page<>(
                    proved.leaves().stream().map(leaf -> reader.apply(proved, leaf)).toList(),
                    proved.rest());
              });
      page.items().forEach(each);
      rest = page.rest();
    }
  }
}
