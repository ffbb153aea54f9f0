package io.quorate.protocol.state;

import io.quorate.protocol.tx.TxId;
import io.quorate.protocol.wire.StateWire;
import java.time.Instant;
import java.util.Locale;

/** What a signed state proves of an envelope. */
public sealed interface Fate {
  /** It ran, once. */
  record Ran(TxRecord record) implements Fate {}

  /** There is no record of it. */
  enum Missing implements Fate {
    /** It may still run. */
    NOT_YET,
    /** It expired without running. */
    NEVER,
    /** Records as old as its would be have been dropped. */
    TOO_LONG_AGO;

    /** Returns the status as it is printed and stored. */
    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /**
     * Explains a proved absence.
     *
     * @param headerTime the time of the header that signs the state; no later block has an earlier
     *     one
     */
    public static Missing of(TxId id, StateWire.Head head, Instant headerTime) {
      if (id.expiry() <= head.getDroppedExpiry()) {
        return TOO_LONG_AGO;
      }
      return id.isExpiredAt(headerTime) ? NEVER : NOT_YET;
    }
  }
}
