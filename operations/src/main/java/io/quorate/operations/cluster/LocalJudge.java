package io.quorate.operations.cluster;

import io.quorate.operations.host.Daemon;
import io.quorate.operations.host.Jvm;
import io.quorate.operations.host.Ports;
import io.quorate.protocol.InputException;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The local cluster's Judge. */
public record LocalJudge(Path folder, int port) {
  public static final String NAME = "judge";

  public NodeAddress address() {
    return NodeAddress.loopback(port);
  }

  public Daemon daemon() {
    return new Daemon(folder, NAME);
  }

  /** Starts it unless it runs, and returns without waiting. */
  public void launch(List<Path> genesisFiles) {
    if (daemon().process().isPresent()) {
      return;
    }
    if (!Ports.isFree(port)) {
      throw new InputException(
          "Port %d, which the Judge needs, is taken. Stop the program that has it.", port);
    }
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "judge", "serve", "--dir", folder.toString(), "--listen", address().toString()));
    genesisFiles.forEach(file -> arguments.addAll(List.of("--genesis", file.toString())));
    daemon().start(Jvm.server("2g", arguments));
  }

  public void awaitReady() {
    Readiness.awaitPort("the cluster", daemon(), port);
  }
}
