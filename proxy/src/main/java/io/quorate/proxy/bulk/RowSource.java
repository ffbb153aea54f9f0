package io.quorate.proxy.bulk;

import java.util.function.Consumer;

/**
 * A file of rows, which can be read more than once. A fault in it is an {@link InputException} that
 * names its line.
 */
interface RowSource {
  void read(Consumer<Row> each);

  /** As {@link #read}, and also finds the faults that lie between rows. */
  default void check(Consumer<Row> each) {
    read(each);
  }
}
