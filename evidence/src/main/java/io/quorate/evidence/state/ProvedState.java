package io.quorate.evidence.state;

import static java.util.stream.Collectors.toMap;

import io.quorate.machine.Block;
import io.quorate.machine.DryRun;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.state.Barriers;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Branch;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.CallTerms;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.JobStatement;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The state that one signed header commits to. Every answer from it is proved under that header.
 */
public final class ProvedState {
  /**
   * A key in a listing.
   *
   * @param value null if it has none, or if it is long and was not asked for
   */
  public record Item(KeyPath key, Entry entry, @Nullable Bytes value) {}

  private record Page<T>(List<T> items, Ranges rest) {}

  private final PageSource source;
  private final VerifiedHeader header;

  /**
   * Throws {@link OutdatedReleaseException} under later rules, whose records this release might
   * misread.
   */
  public ProvedState(PageSource source, VerifiedHeader header) {
    header.rules();
    this.source = source;
    this.header = header;
  }

  public ProvedState recording(Consumer<QueryWire.Proof> keep) {
    return new ProvedState(new PageSource.Recording(source, keep), header);
  }

  public VerifiedHeader header() {
    return header;
  }

  /** Returns the height of the last block that this state includes. */
  public long height() {
    return header.stateHeight();
  }

  /** Returns which shard it is of, or 0 if it is of a whole tree. */
  public int shard() {
    return Shard.numberOf(header);
  }

  /** Returns the handovers that lead to its header, for whoever starts from the genesis. */
  public List<EngineWire.LightBlock> handovers() {
    return source.handoversBefore(header.height());
  }

  /** Returns why this state cannot give some keys: they are another shard's, or locked. */
  public Optional<Failure> objection(List<KeyAccess> accesses) {
    if (shard() == 0) {
      return Optional.empty();
    }
    LeafLookup barriers = LeafLookup.of(leaves(Ranges.union(Barriers.of(accesses))));
    return accesses.stream()
        .flatMap(access -> Barriers.objection(access, shard(), barriers).stream())
        .findFirst();
  }

  public List<Shard> shards() {
    return under(SystemKeys.PEERS).stream().map(SystemRecords::peer).toList();
  }

  public ShardWire.Location location(KeyPath directory) {
    return Locations.of(leaf(SystemKeys.location(directory)));
  }

  /** Returns a page as the node gave it, with its attachments, for another shard to verify too. */
  public QueryWire.Proof proof(Ranges ranges) {
    return source.page(
        query(true).addAllRanges(ranges.encode()).build(),
        proof -> {
          Attachments.checkPage(header.appHash(), ranges, proof);
          return proof;
        });
  }

  public List<Leaf> leaves(Ranges ranges) {
    return all(ranges, false, (page, leaf) -> leaf);
  }

  /** Returns the key's value, or empty if it is proved to have none. */
  public Optional<Bytes> get(KeyPath key) {
    return Optional.ofNullable(items(List.of(key)).get(0).value());
  }

  /**
   * Returns an item for each key, in the order given. A key without a leaf has {@link Entry#NONE}.
   */
  public List<Item> items(List<KeyPath> keys) {
    Limits.check("The read", keys.size(), "keys", Limits.KEYS_AT_ONCE);
    Map<KeyPath, Item> found = new HashMap<>();
    all(
            Ranges.ofKeys(keys.stream().map(KeyPath::key).toList()),
            true,
            (page, leaf) -> item(page, leaf, true))
        .forEach(item -> found.put(item.key(), item));
    return keys.stream()
        .map(key -> found.getOrDefault(key, new Item(key, Entry.NONE, null)))
        .toList();
  }

  /** Returns what the key's leaf holds; {@link Entry#NONE} if it has none. */
  public Entry entry(KeyPath key) {
    return Entry.of(leaf(key.key()));
  }

  /** Hands over every child or descendant, a verified page at a time. */
  public void list(KeyPath key, boolean recursive, Consumer<KeyPath> each) {
    walk(
        Ranges.of(recursive ? key.descendants() : key.children()),
        null,
        false,
        item -> {
          each.accept(item.key());
          return true;
        });
  }

  /**
   * Hands over the keys in some ranges that come after a given one, for as long as the taker
   * returns true.
   */
  public void walk(
      Ranges ranges, @Nullable KeyPath after, boolean longValues, Predicate<Item> taker) {
    scan(
        header.appHash(),
        query(longValues),
        after == null ? ranges : ranges.from(after.key().append(0)),
        (page, leaf) -> item(page, leaf, longValues),
        taker);
  }

  /** Returns the way from the root to the leaf that a key's bits lead to. */
  public Branch branch(Bytes key) {
    Ranges only = Ranges.of(Range.only(key));
    return source.page(
        query(false).addAllRanges(only.encode()).build(),
        proof -> ProvedPage.verify(header.appHash(), only, proof).branch(key));
  }

  public StateWire.Head head() {
    return SystemRecords.head(leaf(SystemKeys.HEAD));
  }

  public StateWire.Chain chain() {
    return SystemRecords.chain(leaf(SystemKeys.CHAIN));
  }

  public Roster roster() {
    return Roster.of(under(SystemKeys.VALIDATORS));
  }

  public List<PublicKey> admins() {
    return under(SystemKeys.ADMINS).stream().map(leaf -> SystemKeys.member(leaf.key())).toList();
  }

  /** Returns the admin statements that wait, oldest first. */
  public List<Proposal> proposals() {
    return under(SystemKeys.PROPOSALS).stream()
        .map(Proposal::read)
        .sorted(Comparator.comparingLong(Proposal::height))
        .toList();
  }

  public List<Deployed> functions() {
    return under(SystemKeys.FUNCTIONS).stream().map(Deployed::read).toList();
  }

  public Optional<Deployed> function(String name) {
    Expression.Call.checkName(name);
    return Optional.ofNullable(leaf(SystemKeys.function(name))).map(Deployed::read);
  }

  /** A module that is not stored reads as one with no names. */
  public StateWire.Module moduleRecord(Hash code) {
    return Deployed.module(leaf(SystemKeys.module(code)));
  }

  public Bytes module(Deployed function) {
    return attachment(SystemKeys.module(function.code()));
  }

  /** Returns the prefixes that are granted to a function's code. */
  public List<KeyPath> grants(Deployed function) {
    return under(SystemKeys.grants(Deployed.holder(function.code())).from()).stream()
        .map(leaf -> SystemKeys.grantIn(leaf).prefix())
        .toList();
  }

  /** Returns every grant to write. The order of an upgrade is stored as one, and is left out. */
  public List<Statement.Grant> grants() {
    return under(SystemKeys.GRANTS).stream()
        .map(SystemKeys::grantIn)
        .filter(grant -> Upgrade.of(grant).isEmpty())
        .toList();
  }

  public List<Statement.GrantCall> callGrants() {
    return under(SystemKeys.CALL_GRANTS).stream().map(SystemKeys::callGrantIn).toList();
  }

  /**
   * Runs a command here, as if the next block began with it. What it reads is proved, and its
   * outcome is not.
   */
  public DryRun dryRun(PublicKey signer, Command command, Statement.@Nullable Deploy draft) {
    return DryRun.of(trie(), nextBlock(), signer, command, draft);
  }

  /** The same for a job. */
  public DryRun dryRun(
      PublicKey signer,
      JobStatement.Submit job,
      CallTerms terms,
      Statement.@Nullable Deploy draft) {
    return DryRun.of(trie(), nextBlock(), signer, job, terms, draft);
  }

  private Block nextBlock() {
    return new Block(header.height(), header.time(), List.of());
  }

  /**
   * Returns the whole state as a trie, whose parts are fetched and proved when a walk needs them.
   */
  public Trie trie() {
    return FetchedTrie.of(header.appHash(), this::proof);
  }

  /** Returns the checked attachment of a leaf that has one. */
  Bytes attachment(Bytes key) {
    return all(
            Ranges.of(Range.only(key)),
            true,
            (page, leaf) -> page.attachment(Attachments.checked(leaf, () -> page.attachment(leaf))))
        .stream()
        .findAny()
        .orElseThrow(
            () ->
                new VerificationException(
                    Rule.WELL_FORMED, "The state lacks a leaf that another names."));
  }

  public List<Leaf> under(Bytes prefix) {
    return leaves(Ranges.of(Range.under(prefix)));
  }

  /**
   * Returns the root's entry if the mempool admits the signer's envelopes. One query proves both.
   */
  public Optional<Entry> rootIfAdmitted(PublicKey signer) {
    List<Leaf> leaves =
        leaves(
            Ranges.of(
                Range.only(KeyPath.ROOT.key()),
                Range.only(SystemKeys.CHAIN),
                Range.only(SystemKeys.admin(signer)),
                SystemKeys.grants(signer),
                SystemKeys.callGrants(signer)));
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

  /** Returns what has become of each envelope. One query proves them all. */
  public List<Settlement> settle(List<Envelope> envelopes) {
    List<Fate> fates = fates(envelopes.stream().map(Envelope::id).toList());
    return IntStream.range(0, fates.size())
        .mapToObj(i -> new Settlement(envelopes.get(i), fates.get(i), header))
        .toList();
  }

  private List<Fate> fates(List<TxId> ids) {
    Map<Bytes, TxRecord> records = new HashMap<>();
    all(
            Ranges.ofKeys(ids.stream().map(SystemKeys::record).toList()),
            true,
            (page, leaf) -> Map.entry(leaf.key(), TxRecord.read(leaf, page.attachment(leaf))))
        .forEach(found -> records.put(found.getKey(), found.getValue()));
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

  /** Returns leaves of the trie of this block's changes, whose root the head record gives. */
  public <T> List<T> changes(Hash root, Ranges ranges, BiFunction<ProvedPage, Leaf, T> reader) {
    List<T> items = new ArrayList<>();
    scan(root, query(true).setChanges(true), ranges, reader, items::add);
    return items;
  }

  public @Nullable Leaf leaf(Bytes key) {
    return leaves(List.of(key)).get(key);
  }

  public Map<Bytes, Leaf> leaves(List<Bytes> keys) {
    return leaves(Ranges.ofKeys(keys)).stream().collect(toMap(Leaf::key, leaf -> leaf));
  }

  private static Item item(ProvedPage page, Leaf leaf, boolean longValues) {
    Entry entry = Entry.decode(leaf.record());
    HeldValue held = entry.value();
    return new Item(
        KeyPath.fromKey(leaf.key()),
        entry,
        held == null || (held.isLong() && !longValues)
            ? null
            : held.read(() -> page.attachment(leaf)));
  }

  private QueryWire.Query.Builder query(boolean attachments) {
    return QueryWire.Query.newBuilder().setHeight(height()).setAttachments(attachments);
  }

  private <T> List<T> all(
      Ranges ranges, boolean attachments, BiFunction<ProvedPage, Leaf, T> reader) {
    List<T> items = new ArrayList<>();
    scan(header.appHash(), query(attachments), ranges, reader, items::add);
    return items;
  }

  private <T> void scan(
      Hash root,
      QueryWire.Query.Builder query,
      Ranges ranges,
      BiFunction<ProvedPage, Leaf, T> reader,
      Predicate<T> taker) {
    Ranges rest = ranges;
    while (!rest.isEmpty()) {
      Ranges asked = rest.firstQuery();
      Page<T> page =
          source.page(
              query.clearRanges().addAllRanges(asked.encode()).build(),
              proof -> {
                ProvedPage proved = ProvedPage.verify(root, asked, proof);
                return new Page<>(
                    proved.leaves().stream().map(leaf -> reader.apply(proved, leaf)).toList(),
                    proved.rest());
              });
      rest =
          page.items().stream().allMatch(taker)
              ? page.rest().followedBy(rest.list().subList(asked.list().size(), rest.list().size()))
              : Ranges.of();
    }
  }
}
