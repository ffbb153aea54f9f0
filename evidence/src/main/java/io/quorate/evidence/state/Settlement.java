package io.quorate.evidence.state;

import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.tx.Envelope;

/** What a signed state proves of an envelope. Only {@link ProvedState} makes one. */
public final class Settlement {
  private final Envelope envelope;
  private final Fate fate;
  private final VerifiedHeader header;

  Settlement(Envelope envelope, Fate fate, VerifiedHeader header) {
    this.envelope = envelope;
    this.fate = fate;
    this.header = header;
  }

  public Fate fate() {
    return fate;
  }

  public VerifiedHeader header() {
    return header;
  }

  public Envelope envelope() {
    return envelope;
  }
}
