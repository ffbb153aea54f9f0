package io.quorate.evidence.state;

import static java.util.stream.Collectors.toMap;

import io.quorate.machine.Block;
import io.quorate.machine.DryRun;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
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
import io.quorate.protocol.trie.PageQuery;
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
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that one signed header commits to. Every answer from it is proved under that header.
 */
public final class ProvedState {
  /**
   * A key in a listing.
   *
   * @param value null if it has none
   */
  public record Item(KeyPath key, Entry entry, @Nullable Bytes value) {}

  /** That a state is the last one at or before a time, which the header after its own proves. */
  public record AsOf(Instant time, VerifiedHeader next) {}

  /** What was read of a page, and the question that is left. */
  private record Page<T>(List<T> items, PageQuery rest) {}

  private final PageSource source;
  private final VerifiedHeader header;
  private final Optional<AsOf> asOf;

  /**
   * Throws {@link OutdatedReleaseException} under later rules, whose records this release might
   * misread.
   */
  public ProvedState(PageSource source, VerifiedHeader header) {
    this(source, header, Optional.empty());
  }

  private ProvedState(PageSource source, VerifiedHeader header, Optional<AsOf> asOf) {
    header.rules();
    this.source = source;
    this.header = header;
    this.asOf = asOf;
  }

  /** Returns the same state, with its pages passed through another source. */
  public ProvedState through(UnaryOperator<PageSource> wrapper) {
    return new ProvedState(wrapper.apply(source), header, asOf);
  }

  /** Returns the same state, and throws unless it is the last one at or before a time. */
  public ProvedState asOf(Instant time, VerifiedHeader next) {
    if (next.stateHeight() != height() + 1
        || time().isAfter(time)
        || !next.stateTime().isAfter(time)) {
      throw new VerificationException(
          Rule.ASKED_HEIGHT,
          "The headers %d and %d are not the two around %s.",
          header.height(),
          next.height(),
          time);
    }
    return new ProvedState(source, header, Optional.of(new AsOf(time, next)));
  }

  public Optional<AsOf> asOf() {
    return asOf;
  }

  /** Returns when its block was committed. */
  public Instant time() {
    return header.stateTime();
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

  /** Returns the handovers that lead to its headers, for whoever starts from the genesis. */
  public List<EngineWire.LightBlock> handovers() {
    return source.handoversBefore(asOf.map(AsOf::next).orElse(header).height());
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
    return proof(new PageQuery(ranges, PageQuery.Content.ATTACHMENTS), false);
  }

  /** As {@link #proof(Ranges)}, for any query of the state or of its block's changes. */
  public QueryWire.Proof proof(PageQuery query, boolean ofChanges) {
    Bytes root = ofChanges ? Bytes.of(head().getChanges()) : header.appHash().bytes();
    if (root.isEmpty()) {
      throw new InputException("Block %d changed no value.", height());
    }
    return source.page(
        new PageSource.Request(height(), Hash.from(root), ofChanges, query),
        page -> {
          if (query.content() == PageQuery.Content.ATTACHMENTS && ofChanges) {
            page.leaves()
                .forEach(
                    leaf -> {
                      var unused = new ProvedChange(header, page, leaf);
                    });
          } else if (query.content() == PageQuery.Content.ATTACHMENTS) {
            Attachments.checkPage(page);
          }
          return page.proof();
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
    all(Ranges.ofKeys(keys.stream().map(KeyPath::key).toList()), true, ProvedState::item)
        .forEach(item -> found.put(item.key(), item));
    return keys.stream()
        .map(key -> found.getOrDefault(key, new Item(key, Entry.NONE, null)))
        .toList();
  }

  /** Returns what the key's leaf holds; {@link Entry#NONE} if it has none. */
  public Entry entry(KeyPath key) {
    return Entry.of(leaf(key.key()));
  }

  /** Returns a listing's keys. Like the other streams, it fetches and verifies a page at a time. */
  public Stream<KeyPath> keys(Listing listing) {
    return scan(
        request(listing.query(PageQuery.Content.KEYS)),
        (page, leaf) -> KeyPath.fromKey(leaf.key()));
  }

  /** Returns a listing's keys with their values. */
  public Stream<Item> items(Listing listing) {
    return scan(request(listing.query(PageQuery.Content.ATTACHMENTS)), ProvedState::item);
  }

  /** Returns the keys in some ranges that have a value. */
  public Stream<Item> values(Ranges ranges) {
    return scan(request(new PageQuery(ranges, PageQuery.Content.ATTACHMENTS)), ProvedState::item)
        .filter(item -> item.value() != null);
  }

  /** Returns how many keys a listing has. A directory's own leaf counts all of its children. */
  public long count(Listing listing) {
    return listing.isUnbounded() && !listing.recursive()
        ? Math.min(listing.limit(), entry(listing.key()).beneath().children())
        : keys(listing).count();
  }

  /** Returns the way from the root to the leaf that a key's bits lead to. */
  public Branch branch(Bytes key) {
    return source.page(
        request(new PageQuery(Ranges.of(Range.only(key)), PageQuery.Content.RECORDS)),
        page -> page.branch(key));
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

  public List<Fate> fates(List<TxId> ids) {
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
  <T> Stream<T> changes(Hash root, PageQuery query, BiFunction<ProvedPage, Leaf, T> reader) {
    return scan(new PageSource.Request(height(), root, true, query), reader);
  }

  public @Nullable Leaf leaf(Bytes key) {
    return leaves(List.of(key)).get(key);
  }

  public Map<Bytes, Leaf> leaves(List<Bytes> keys) {
    return leaves(Ranges.ofKeys(keys)).stream().collect(toMap(Leaf::key, leaf -> leaf));
  }

  private static Item item(ProvedPage page, Leaf leaf) {
    Entry entry = Entry.decode(leaf.record());
    HeldValue held = entry.value();
    return new Item(
        KeyPath.fromKey(leaf.key()),
        entry,
        held == null ? null : held.read(() -> page.attachment(leaf)));
  }

  private PageSource.Request request(PageQuery query) {
    return new PageSource.Request(height(), header.appHash(), false, query);
  }

  private <T> List<T> all(
      Ranges ranges, boolean attachments, BiFunction<ProvedPage, Leaf, T> reader) {
    return scan(
            request(
                new PageQuery(
                    ranges,
                    attachments ? PageQuery.Content.ATTACHMENTS : PageQuery.Content.RECORDS)),
            reader)
        .toList();
  }

  private <T> Stream<T> scan(PageSource.Request all, BiFunction<ProvedPage, Leaf, T> reader) {
    return Stream.iterate(
            new Page<T>(List.of(), all.query()),
            Objects::nonNull,
            last ->
                Optional.of(last.rest())
                    .filter(rest -> !rest.ranges().isEmpty() && rest.limit() > 0)
                    .map(rest -> page(all, rest, reader))
                    .orElse(null))
        .flatMap(page -> page.items().stream());
  }

  private <T> Page<T> page(
      PageSource.Request all, PageQuery rest, BiFunction<ProvedPage, Leaf, T> reader) {
    List<Range> wanted = rest.ranges().list();
    Ranges asked = rest.reverse() ? rest.ranges() : rest.ranges().firstQuery();
    return source.page(
        new PageSource.Request(all.height(), all.root(), all.ofChanges(), rest.over(asked, 0)),
        page -> {
          List<T> items = page.leaves().stream().map(leaf -> reader.apply(page, leaf)).toList();
          return new Page<>(
              items,
              rest.over(
                  page.rest().followedBy(wanted.subList(asked.list().size(), wanted.size())),
                  items.size()));
        });
  }
}
