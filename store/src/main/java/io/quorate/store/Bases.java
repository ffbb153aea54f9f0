package io.quorate.store;

import org.jspecify.annotations.Nullable;

/** The records that a patch rests on, from the newest down to a whole page. */
record Bases(Address newest, @Nullable Bases earlier) {
  static int count(@Nullable Bases bases) {
    return bases == null ? 0 : 1 + count(bases.earlier);
  }
}
