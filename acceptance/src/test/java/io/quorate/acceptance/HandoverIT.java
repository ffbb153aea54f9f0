package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.files.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Real handovers, made by the engine's own sample application, which changes validators on request.
 */
class HandoverIT {
  @Test
  void trustFollowsTheChainThroughItsHandovers() throws IOException {
    User user = new User("handover");
    Output made = user.run("node", "init", "--base-port", TestCluster.freeBasePort()).ok();
    Process engine =
        user.spawn(
            made.line("ENGINE") + " --proxy_app persistent_kvstore", user.file("engine.log"));
    try (Proxy proxy = user.proxy(TestCluster.PATIENT)) {
      User.patiently().ignoreExceptions().until(() -> send(proxy, "a=1") > 0);
      List<Long> firstHeights = new ArrayList<>(List.of(1L));
      for (String name : List.of("second", "third")) {
        // The first validator keeps its quorum alone.
        firstHeights.add(
            send(
                    proxy,
                    "val=ed25519!" + user.home.ensureKey(name).publicKey().bytes().base64() + "!1")
                + 2);
        IntStream.range(0, 3).forEach(i -> send(proxy, name + "=" + i));
      }
      assertThat(proxy.nodes().ask(proxy.light()::newest).validators().members()).hasSize(3);
      assertThat(proxy.light().profile().trust().sets().keySet())
          .containsExactlyElementsOf(firstHeights);
      assertThat(proxy.block(firstHeights.get(1)).header().validators().members()).hasSize(2);
    } finally {
      engine.destroyForcibly().onExit().join();
    }
  }

  @CanIgnoreReturnValue
  private static long send(Proxy proxy, String transaction) {
    JsonNode reply =
        proxy
            .nodes()
            .ask(
                node ->
                    node.call(
                        "broadcast_tx_commit",
                        Json.object().put("tx", Bytes.utf8(transaction).base64())));
    assertThat(reply.at("/check_tx/code").asInt()).as("%s", reply).isZero();
    return Json.number(reply, "height");
  }
}
