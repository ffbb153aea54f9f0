package io.quorate.protocol;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A chain runs rules that this release does not have. Nobody has lied. */
public final class OutdatedReleaseException extends InputException {
  /** Takes the releases that validators say have those rules, as far as they are known. */
  public OutdatedReleaseException(long needed, Release installed, List<String> suitable) {
    super(
        "The chain runs version %d of the rules, and this is %s. Install a release that has rules"
            + " %d%s. 'quorate --version' shows the rules of a release.",
        needed,
        installed,
        needed,
        suitable.isEmpty()
            ? ""
            : ", as the validators have done: Quorate "
                + suitable.stream().map(Printable::brief).collect(joining(" or ")));
  }
}
