package io.quorate.client;

import io.quorate.evidence.state.Listing;
import io.quorate.protocol.key.KeyPath;
import java.util.Optional;

/**
 * Which of a key's children to read, and in which order. Names are ordered by their UTF-8 bytes. It
 * is immutable: each method returns a new one.
 *
 * <pre>{@code
 * KeyRange.childrenOf("shipments").from("2026-06").to("2026-07").reverse().limit(20).withValues()
 * }</pre>
 */
public final class KeyRange {
  private final Listing listing;

  private KeyRange(Listing listing) {
    this.listing = listing;
  }

  /** Returns all of a key's children, without their values. The root is {@code /}. */
  public static KeyRange childrenOf(String key) {
    return new KeyRange(Listing.of(KeyPath.parse(key), false));
  }

  /** As {@link #childrenOf}, followed by all that lies beneath each child that is chosen. */
  public static KeyRange descendantsOf(String key) {
    return new KeyRange(Listing.of(KeyPath.parse(key), true));
  }

  /** Keeps to the children with this name or a later one. */
  public KeyRange from(String name) {
    return new KeyRange(listing.between(Optional.of(name), listing.to()));
  }

  /** Keeps to the children whose names come before this one. */
  public KeyRange to(String name) {
    return new KeyRange(listing.between(listing.from(), Optional.of(name)));
  }

  /** Goes on after the last key of an earlier page. */
  public KeyRange after(String key) {
    return new KeyRange(listing.after(key));
  }

  /** Begins at the last key. The bounds keep their meaning. */
  public KeyRange reverse() {
    return new KeyRange(listing.reversed(true));
  }

  /** Stops after so many keys. If fewer come, it is proved that there are no more. */
  public KeyRange limit(int most) {
    return new KeyRange(listing.limited(most));
  }

  /** Also reads the values. */
  public KeyRange withValues() {
    return new KeyRange(listing.withValues(true));
  }

  Listing listing() {
    return listing;
  }
}
