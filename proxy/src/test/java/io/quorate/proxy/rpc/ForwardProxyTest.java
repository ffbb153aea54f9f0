package io.quorate.proxy.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForwardProxyTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          https://node.example, '', secure
          node.example:26657, '', plain
          my_node:26657, '', plain
          localhost:26657, '', ''
          [::1]:26657, '', ''
          node.example:26657, *, ''
          a.node.example:26657, 'other, .node.example', ''
          anode.example:26657, node.example, plain
          10.1.2.3:26657, 10.0.0.0/8, ''
          11.1.2.3:26657, 10.0.0.0/8, plain
          """)
  void theEnvironmentChoosesTheProxy(String address, String exceptions, String chain) {
    Map<String, String> environment =
        Map.of(
            "http_proxy",
            "plain:3128",
            "HTTPS_PROXY",
            "http://me:secret@secure:3128",
            "NO_PROXY",
            exceptions);
    Optional<ForwardProxy> chosen = ForwardProxy.of(NodeAddress.parse(address), environment::get);
    assertThat(chosen.map(found -> found.url().host()).orElse("")).isEqualTo(chain);
    assertThat(chosen.toString()).doesNotContain("secret");
  }
}
