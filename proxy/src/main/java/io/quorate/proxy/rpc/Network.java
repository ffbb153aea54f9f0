package io.quorate.proxy.rpc;

import java.util.List;

/** Opens connections to other processes. */
public interface Network {
  Transport connect(List<NodeAddress> addresses, RpcCredentials credentials);
}
