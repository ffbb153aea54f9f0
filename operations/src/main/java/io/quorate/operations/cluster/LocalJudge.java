package io.quorate.operations.cluster;

import io.quorate.operations.host.Daemon;
import io.quorate.operations.host.Host;
import io.quorate.protocol.InputException;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The local cluster's Judge. */
public record LocalJudge(Path folder, int port, Host host) {
  public static final String NAME = "judge";

  public NodeAddress address() {
    return NodeAddress.loopback(port);
  }

  public Daemon daemon() {
    return new Daemon(folder, NAME);
  }

  public JudgeClient connect() {
    return new JudgeClient(
        address(), ClientSettings.DEFAULT.timeout(), RpcCredentials.NONE, host.environment());
  }

  /** Starts it unless it runs, and returns without waiting. */
  void launch(List<Path> genesisFiles) {
    if (host.isRunning(daemon())) {
      return;
    }
    if (!host.isFree(port)) {
      throw new InputException(
          "Port %d, which the Judge needs, is taken. Stop the program that has it.", port);
    }
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "judge", "serve", "--dir", folder.toString(), "--listen", address().toString()));
    genesisFiles.forEach(file -> arguments.addAll(List.of("--genesis", file.toString())));
    host.startServer(daemon(), "2g", arguments);
  }

  void awaitReady() {
    Readiness.awaitPort("the cluster", daemon(), port, host);
  }
}
