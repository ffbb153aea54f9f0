package io.quorate.evidence.verdict;

import java.util.Optional;
import java.util.stream.Stream;

/** What a verdict found. The labels are stored and scripted; the sentences are not. */
public enum VerdictKind {
  FAULTY_QUORUM(
      "faulty-quorum",
      "A quorum signed the wrong outputs of this block, or a wrong outcome of a job that it ended."
          + " The chain is false from there on."),
  FAULTY_MINORITY(
      "faulty-minority",
      "Some validators computed the wrong outputs of this block. The others are enough to go on."),
  SPLIT(
      "split",
      "Some validators computed the wrong outputs of this block, and the others were no quorum"
          + " without them."),
  UNREACHABLE(
      "unreachable",
      "No block followed, and too many validators did not answer. Silence convicts nobody."),
  FALSE_ACCUSATION("false-accusation", "The outputs that were disputed are right."),
  FORK(
      "fork",
      "Quorums signed two headers for this height. Whoever signed both in one round is convicted."),
  DOUBLE_SIGNING(
      "double-signing", "A validator cast two different votes in one step of this height."),
  WRONG_JOB_VOTE(
      "wrong-job-vote",
      "Some nodes signed a wrong outcome of a job. They were no quorum, so the chain is sound."),
  UNDECIDED("undecided", "The evidence is too little to tell. Nobody is convicted.");

  private final String label;
  private final String finding;

  VerdictKind(String label, String finding) {
    this.label = label;
    this.finding = finding;
  }

  public static Optional<VerdictKind> of(String label) {
    return Stream.of(values()).filter(kind -> kind.label.equals(label)).findAny();
  }

  public String label() {
    return label;
  }

  public String finding() {
    return finding;
  }

  /** Whether clients must stop believing the chain. */
  public boolean endsChain() {
    return this == FAULTY_QUORUM || this == FORK;
  }

  /** Whether a repair of the convicted nodes may close the case. No repair takes back a vote. */
  public boolean isRepairable() {
    return this != DOUBLE_SIGNING && this != WRONG_JOB_VOTE;
  }
}
