package io.quorate.cli.common;

import io.quorate.protocol.InputException;
import io.quorate.proxy.chain.Moment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose a past state. */
public final class PastOptions {
  @Option(
      names = "--height",
      order = 10,
      paramLabel = "H",
      description = "Read the state after this block, not the newest.")
  @Nullable Long height;

  @Option(
      names = "--at",
      order = 10,
      paramLabel = "TIME",
      description = "Read the last state at or before this time, such as 2026-06-30T23:59:59Z.")
  @Nullable String at;

  public Optional<Moment> moment() {
    if (height != null && at != null) {
      throw new InputException("Choose one of --height and --at.");
    }
    if (height != null && height < 0) {
      throw new InputException(
          "A height is 0 or more, not %d. Leave --height out for the newest.", height);
    }
    return height != null
        ? Optional.of(new Moment.Height(height))
        : Optional.ofNullable(at).map(Moment.Time::parse);
  }
}
