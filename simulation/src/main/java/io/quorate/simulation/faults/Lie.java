package io.quorate.simulation.faults;

/** A way in which one validator, with its own key, can try to fool whoever asks it. */
public enum Lie {
  /** It goes on showing the header and the read indexes of some earlier moment. */
  OLD_STATE,
  /** It alone signs a newer header for an old state, and answers from that state. */
  LONE_SIGNATURE,
  /** It answers from an earlier state than the one asked for. */
  PROOF_OF_ANOTHER_HEIGHT,
  /** It changes one byte of each proof. */
  DAMAGED_PROOF,
  /** It says that it took a write, and drops it. */
  DROPPED_WRITE,
  /** It says that it refused a write, and passes it on. */
  FALSE_REFUSAL,
  /** It gives a read index of height 0, in every validator's name. */
  FORGED_READ_INDEX
}
