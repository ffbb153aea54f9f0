package io.quorate.proxy.discovery;

import java.util.Locale;
import java.util.stream.Stream;

/** Why a search ended. The labels are scripted. */
public enum SearchEnd {
  COMPLETE("Every group was asked."),
  LIMIT("It ended at its limit, so there may be more."),
  EXPIRED("It ran out of time, so there may be more."),
  PARTIAL("A group gave no answer that could be used, so there may be more.");

  private final String words;

  SearchEnd(String words) {
    this.words = words;
  }

  static SearchEnd of(String label) {
    return Stream.of(values())
        .filter(ending -> ending.label().equals(label))
        .findAny()
        .orElse(PARTIAL);
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String words() {
    return words;
  }
}
