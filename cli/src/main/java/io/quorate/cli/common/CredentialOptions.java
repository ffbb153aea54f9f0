package io.quorate.cli.common;

import io.quorate.protocol.InputException;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that get a client or a node through the others' reverse proxies. */
public final class CredentialOptions {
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
      description =
          "Over https, log in with the USER:PASSWORD in this file: to the nodes, and to a Judge"
              + " that is named with it.")
  public @Nullable Path credential;

  @Option(
      names = "--for",
      order = 42,
      split = ",",
      paramLabel = "URL",
      description = "Give the credential to these addresses instead.")
  List<String> origins = new ArrayList<>();

  public boolean isGiven() {
    return ca != null || credential != null || !origins.isEmpty();
  }

  /** Takes whom the credential is for, unless the flags say. */
  public RpcCredentials over(RpcCredentials known, List<NodeAddress> usual) {
    if (credential == null && !origins.isEmpty()) {
      throw new InputException(
          "--for says who gets a password, so it needs --credential FILE too.");
    }
    RpcCredentials credentials = ca == null ? known : known.withCa(ca);
    return credential == null
        ? credentials
        : credentials.withCredential(
            credential, origins.isEmpty() ? usual : NodeAddress.parse(origins));
  }
}
