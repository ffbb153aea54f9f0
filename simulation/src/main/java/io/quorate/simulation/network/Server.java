package io.quorate.simulation.network;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.proxy.rpc.NodeFailure;
import io.quorate.proxy.rpc.Transport;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What listens at an address. It answers at once, and never waits. */
public interface Server {
  /** Answers JSON-RPC, as a node does. */
  default JsonNode post(JsonNode request) {
    throw new NodeFailure("It answered HTTP 404 without JSON. Is that a node's RPC port?", false);
  }

  /** Answers a request for a path, as a Judge does. */
  default Transport.Reply call(String path, Map<String, String> query, @Nullable Bytes body) {
    throw new NodeFailure("It answered HTTP 404 without JSON. Is that a Judge's port?", false);
  }
}
