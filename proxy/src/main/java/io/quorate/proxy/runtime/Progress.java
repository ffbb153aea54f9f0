package io.quorate.proxy.runtime;

/** Is told how far a bulk job is. */
public interface Progress {
  void at(long rows, long total);
}
