package io.quorate.cli;

import io.quorate.proxy.rpc.Pass;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that get a client or a node through the others' reverse proxies. */
final class PassOptions {
  @Option(
      names = "--ca",
      order = 40,
      paramLabel = "FILE",
      description = "Over https, believe only these authorities (PEM).")
  @Nullable Path ca;

  @Option(
      names = "--credential",
      order = 41,
      paramLabel = "FILE",
      description = "Over https, log in with the USER:PASSWORD in this file.")
  @Nullable Path credential;

  boolean isGiven() {
    return ca != null || credential != null;
  }

  Pass over(Pass known) {
    return known.with(ca, credential);
  }
}
