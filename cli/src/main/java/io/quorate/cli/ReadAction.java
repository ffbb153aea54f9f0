package io.quorate.cli;

import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that reads one proved state. */
abstract class ReadAction extends ValueAction {
  @Option(
      names = "--height",
      order = 10,
      paramLabel = "H",
      description = "Read the state after this block, not the newest.")
  @Nullable Long height;

  Snapshot snapshot(Proxy proxy, Report report) {
    Snapshot snapshot = height == null ? proxy.read() : proxy.readAt(height);
    report.number("HEIGHT", snapshot.height());
    return snapshot;
  }
}
