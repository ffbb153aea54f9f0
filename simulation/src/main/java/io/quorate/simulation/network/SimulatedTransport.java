package io.quorate.simulation.network;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.Transport;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.simulation.runtime.SimulatedProcess;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One process's requests over the simulated network. Without a process they take no time. */
record SimulatedTransport(SimulatedNetwork network, @Nullable SimulatedProcess process)
    implements Transport {
  @Override
  public JsonNode post(NodeAddress address, JsonNode body, Deadline deadline) {
    return network.request(process, address, deadline, server -> server.post(body));
  }

  @Override
  public Reply call(
      NodeAddress address,
      String path,
      Map<String, String> query,
      @Nullable Bytes body,
      int limit,
      Deadline deadline) {
    return network.request(process, address, deadline, server -> server.call(path, query, body));
  }

  @Override
  public JsonNode lines(
      NodeAddress address,
      String path,
      JsonNode body,
      Duration silence,
      Deadline deadline,
      Consumer<JsonNode> each) {
    throw new NodeFailure("The simulation has no aggregators.", false);
  }

  @Override
  public void close() {}
}
