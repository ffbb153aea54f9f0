package io.quorate.protocol;

import static java.util.Objects.requireNonNullElse;

/**
 * A release of Quorate.
 *
 * @param newestRules it has every version of the rules up to this one
 */
public record Release(String name, int newestRules) {
  public static final Release THIS =
      new Release(
          requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "(unpackaged)"),
          Rules.NEWEST.version());

  public boolean has(long rules) {
    return rules <= newestRules;
  }

  @Override
  public String toString() {
    return "Quorate " + Printable.brief(name) + " with rules up to " + newestRules;
  }
}
