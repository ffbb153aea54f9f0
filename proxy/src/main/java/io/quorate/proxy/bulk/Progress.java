package io.quorate.proxy.bulk;

/** Is told how far a bulk job is. */
public interface Progress {
  void at(long rows, long total);
}
