package io.quorate.simulation.faults;

/** The kinds of fault. Each lasts for a while, and is then undone. */
public enum Fault {
  /** A node's two processes are killed, and its disk may lose what was not synced. */
  NODE_CRASH,
  /** A node is killed just before or just after its store's next write. */
  CRASH_AT_WRITE,
  /** A node is killed between two of the steps by which its engine takes a block. */
  CRASH_IN_BLOCK,
  /** A client is killed at one of its next requests. */
  CLIENT_CRASH,
  JUDGE_CRASH,
  /** The computers fall into two groups that cannot reach each other. */
  PARTITION,
  /** One computer hears the others, and they do not hear it; or the other way round. */
  ONE_WAY_CUT,
  /** Several computers' links are cut one by one, and freed in another order. */
  CLOGGING,
  LOST_MESSAGES,
  DELAYED_MESSAGES,
  REPEATED_MESSAGES,
  CLOCK_SKEW,
  LYING_NODE,
  /** A validator tells the Judge that another has computed something else. */
  FALSE_ACCUSATION
}
