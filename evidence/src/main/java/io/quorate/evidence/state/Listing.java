package io.quorate.evidence.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.ReceiptWire;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which of a key's children are asked for, and in which order. Names are ordered by their UTF-8
 * bytes. A recursive listing has the chosen children, and then all that lies beneath each.
 *
 * @param from the lowest name that is wanted
 * @param to the lowest name that is not wanted
 * @param after the key after which it begins, in its own order
 * @param through the key with which it ends, in its own order
 */
public record Listing(
    KeyPath key,
    boolean recursive,
    Optional<String> from,
    Optional<String> to,
    Optional<KeyPath> after,
    Optional<KeyPath> through,
    boolean reverse,
    int limit,
    boolean values) {
  public static final int NO_LIMIT = PageQuery.NO_LIMIT;

  public Listing {
    Stream.concat(from.stream(), to.stream()).forEach(name -> checkName(key, name));
    if (from.isPresent()
        && to.isPresent()
        && Bytes.utf8(from.get()).compareTo(Bytes.utf8(to.get())) > 0) {
      throw new InputException(
          "The range begins at %s, which sorts after its end, %s. Names sort by their bytes, so 10"
              + " comes before 9, and 'from' is the lower bound even in reverse.",
          Printable.brief(from.get()), Printable.brief(to.get()));
    }
    for (KeyPath bound : Stream.concat(after.stream(), through.stream()).toList()) {
      if (!(recursive ? key.descendants() : key.children()).contains(bound.key())) {
        throw new InputException(
            "%s is not %s of %s, so it has no place in this listing.",
            Printable.word(bound.toString()),
            recursive ? "a descendant" : "a child",
            Printable.word(key.toString()));
      }
    }
    if (limit < 1) {
      throw new InputException("The limit must be 1 or more, not %d.", limit);
    }
  }

  /** Returns the listing of all the names. */
  public static Listing of(KeyPath key, boolean recursive) {
    return new Listing(
        key,
        recursive,
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        false,
        NO_LIMIT,
        false);
  }

  public static Listing decode(ReceiptWire.Listing wire) {
    return new Listing(
        KeyPath.parse(wire.getKey()),
        wire.getRecursive(),
        given(wire.getFrom()),
        given(wire.getTo()),
        given(wire.getAfter()).map(KeyPath::parse),
        given(wire.getThrough()).map(KeyPath::parse),
        wire.getReverse(),
        wire.getLimit() == 0 ? NO_LIMIT : wire.getLimit(),
        wire.getValues());
  }

  public ReceiptWire.Listing encode() {
    return ReceiptWire.Listing.newBuilder()
        .setKey(key.toString())
        .setRecursive(recursive)
        .setFrom(from.orElse(""))
        .setTo(to.orElse(""))
        .setAfter(after.map(KeyPath::toString).orElse(""))
        .setThrough(through.map(KeyPath::toString).orElse(""))
        .setReverse(reverse)
        .setLimit(limit == NO_LIMIT ? 0 : limit)
        .setValues(values)
        .build();
  }

  public Listing between(Optional<String> lowest, Optional<String> end) {
    return new Listing(key, recursive, lowest, end, after, through, reverse, limit, values);
  }

  /** Takes a child's name, or a whole key. */
  public Listing after(String last) {
    KeyPath path =
        KeyPath.parse(
            last.contains("/") || last.isEmpty() || key.isRoot() ? last : key + "/" + last);
    return new Listing(
        key, recursive, from, to, Optional.of(path), through, reverse, limit, values);
  }

  public Listing through(KeyPath last) {
    return new Listing(key, recursive, from, to, after, Optional.of(last), reverse, limit, values);
  }

  public Listing reversed(boolean backwards) {
    return new Listing(key, recursive, from, to, after, through, backwards, limit, values);
  }

  public Listing limited(int most) {
    return new Listing(key, recursive, from, to, after, through, reverse, most, values);
  }

  public Listing withValues(boolean wanted) {
    return new Listing(key, recursive, from, to, after, through, reverse, limit, wanted);
  }

  /** Whether it has no bounds, whatever its limit. */
  public boolean isUnbounded() {
    return Stream.of(from, to, after, through).allMatch(Optional::isEmpty);
  }

  /** Returns what it calls one of its keys. */
  public String nameOf(KeyPath found) {
    return recursive ? found.toString() : found.name();
  }

  public Comparator<KeyPath> order() {
    Comparator<KeyPath> rising = Comparator.comparing(KeyPath::key);
    return reverse ? rising.reversed() : rising;
  }

  PageQuery query(PageQuery.Content content) {
    Range children = key.children();
    Ranges ranges =
        !recursive
            ? named(children)
            : from.isEmpty() && to.isEmpty()
                ? Ranges.of(key.descendants())
                : named(children)
                    .followedBy(named(new Range(children.to(), key.descendants().to())).list());
    if (after.isPresent()) {
      Bytes last = after.get().key();
      ranges = reverse ? ranges.before(last) : ranges.from(last.append(0));
    }
    if (through.isPresent()) {
      Bytes last = through.get().key();
      ranges = reverse ? ranges.from(last) : ranges.before(last.append(0));
    }
    return new PageQuery(ranges, content, reverse, limit);
  }

  /** Takes a range whose keys each have a child's name right after the range's start. */
  private Ranges named(Range all) {
    Ranges rest = Ranges.of(all).from(all.from().append(Bytes.utf8(from.orElse(""))));
    return to.map(name -> rest.before(all.from().append(Bytes.utf8(name)))).orElse(rest);
  }

  private static void checkName(KeyPath key, String name) {
    if (name.isEmpty() || name.contains("/")) {
      throw new InputException(
          "A range is bounded by the name of a child of %s, or by the start of one, and %s. Give it"
              + " without its parent.",
          Printable.word(key.toString()),
          name.isEmpty() ? "this one is empty" : Printable.brief(name) + " is a path");
    }
    var unused = KeyPath.parse(name);
  }

  private static Optional<String> given(String field) {
    return Optional.of(field).filter(text -> !text.isEmpty());
  }
}
