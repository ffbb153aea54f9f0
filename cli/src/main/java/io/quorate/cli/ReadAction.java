package io.quorate.cli;

import io.quorate.protocol.InputException;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Writer;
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

  @Option(
      names = "--linearizable",
      order = 11,
      description = "See every write that anybody has finished. This sends an empty write first.")
  boolean linearizable;

  @Option(
      names = "--key",
      order = 12,
      paramLabel = "NAME",
      description = "Sign that empty write with this key.")
  @Nullable String key;

  Snapshot snapshot(Proxy proxy, Report report) {
    Snapshot snapshot = snapshot(proxy);
    report.number("HEIGHT", snapshot.height());
    return snapshot;
  }

  private Snapshot snapshot(Proxy proxy) {
    if (!linearizable) {
      return height == null ? proxy.read() : proxy.readAt(height);
    }
    if (height != null) {
      throw new InputException("Choose one of --height and --linearizable.");
    }
    try (Writer writer = writer(proxy, key)) {
      return writer.barrier();
    }
  }
}
