package io.quorate.proxy.rpc;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Requests with JSON replies, each bounded in time and size. One that gets no reply throws {@link
 * NodeFailure}.
 */
public interface Transport extends AutoCloseable {
  /** An HTTP status and the JSON that came with it. */
  record Reply(int status, JsonNode json) {}

  /** Posts JSON-RPC to a node. */
  JsonNode post(NodeAddress address, JsonNode body, Deadline deadline);

  /** Gets a path of a Judge, or posts to it if there is a body. */
  Reply call(
      NodeAddress address,
      String path,
      Map<String, String> query,
      @Nullable Bytes body,
      int limit,
      Deadline deadline);

  /**
   * Posts to an aggregator. Returns the line of its reply that has "end", and hands over those
   * before it as they come.
   */
  @CanIgnoreReturnValue
  JsonNode lines(
      NodeAddress address,
      String path,
      JsonNode body,
      Duration silence,
      Deadline deadline,
      Consumer<JsonNode> each);

  @Override
  void close();
}
