package io.quorate.evidence.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;

/** One change of a value, as a signed state commits to it. Only {@link ChangeTrail} makes one. */
public final class ProvedChange {
  private final VerifiedHeader header;
  private final Bytes place;
  private final StateWire.Change record;
  private final Optional<Bytes> value;

  ProvedChange(VerifiedHeader header, ProvedPage page, Leaf leaf) {
    this.header = header;
    this.place = leaf.key();
    this.record = Messages.parse(StateWire.Change.parser(), leaf.record(), "change");
    this.value =
        record.getValueHash().isEmpty() ? Optional.empty() : Optional.of(page.attachment(leaf));
    if (value.filter(given -> !Hash.of(given).matches(record.getValueHash())).isPresent()) {
      throw new VerificationException(
          Rule.ATTACHMENT, "A changed value does not hash to what its leaf says.");
    }
  }

  /** Takes a key of a block's trie of changes. */
  static int positionIn(Bytes place) {
    return ByteBuffer.wrap(place.toArray()).getInt(place.size() - Integer.BYTES);
  }

  /** Returns which shard made it, or 0 if the tree has none. */
  public int shard() {
    return Shard.numberOf(header);
  }

  public long height() {
    return header.stateHeight();
  }

  /** Returns its position among its block's changes. */
  public int position() {
    return positionIn(place);
  }

  /** Returns when its block was committed. */
  public Instant time() {
    return header.stateTime();
  }

  public KeyPath key() {
    return KeyPath.fromKey(place.slice(0, place.size() - Integer.BYTES));
  }

  /** Returns the value written, or empty for a deletion. */
  public Optional<Bytes> value() {
    return value;
  }

  /** Plain text has no signer. */
  public Optional<PublicKey> signer() {
    return Optional.of(record.getSigner()).filter(bytes -> !bytes.isEmpty()).map(PublicKey::of);
  }

  /** Plain text has no id. */
  public Optional<CommandId> id() {
    return signer()
        .map(
            signed ->
                new CommandId(TxId.decode(Bytes.of(record.getTransaction())), record.getCommand()));
  }
}
