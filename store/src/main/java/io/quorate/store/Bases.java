package io.quorate.store;

import org.jspecify.annotations.Nullable;

/** The records that a patch rests on, from the newest down to a whole page. */
record Bases(Address newest, @Nullable Bases earlier, int count) {
  Bases(Address newest, @Nullable Bases earlier) {
    this(newest, earlier, countOf(earlier) + 1);
  }

  static int countOf(@Nullable Bases bases) {
    return bases == null ? 0 : bases.count;
  }
}
