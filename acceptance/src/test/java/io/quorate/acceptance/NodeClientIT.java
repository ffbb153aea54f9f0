package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JavaScript client, through a gateway that has no key. */
@Tag("tools")
class NodeClientIT {
  @AutoClose private final TestCluster cluster = new TestCluster("node-client");
  private final User user = cluster.user;

  @ParameterizedTest
  @ValueSource(strings = {"--nodes", "--shards"})
  void theExampleSignsWritesAndVerifies(String layout) throws IOException {
    cluster.up(layout, layout.equals("--nodes") ? 4 : 2);
    String key = user.run("keys", "new", "web", "--raw").ok().out().strip();
    try (TestGateway gateway = new TestGateway(cluster, "--no-key")) {
      user.variables.put("QUORATE_TOKEN", gateway.token);
      String example =
          "node examples/node/ledger.mjs http://127.0.0.1:"
              + gateway.port
              + " "
              + cluster.cluster.genesis()
              + " "
              + user.file("keys/web.json");
      Output withoutGrant = user.shell(example);
      assertThat(withoutGrant.exit()).isNotZero();
      assertThat(withoutGrant.err()).contains("RejectedError");
      user.run("grant", key, "/").ok();

      user.shell(example).ok();

      assertThat(
              user.run("history", "-r", "ledger", "--json")
                  .ok()
                  .json()
                  .path("changes")
                  .findValuesAsText("signer"))
          .hasSizeGreaterThan(2)
          .containsOnly(key);
      gateway.expect(501, gateway.post("/v1/put", "{'key':'a','value':'1'}"));
    }
  }
}
