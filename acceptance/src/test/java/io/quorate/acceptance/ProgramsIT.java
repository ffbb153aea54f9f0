package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Limits;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Builds the example in each language, runs it as a job on four nodes, and compares it with its
 * native build.
 */
@Tag("tools")
class ProgramsIT {
  @AutoClose private static final TestCluster CLUSTER = new TestCluster("programs");
  private static final User USER = CLUSTER.user;
  private static final Path EXAMPLES = User.CHECKOUT.resolve("examples/programs");
  private static final String ORDER =
      "{\"customer\":\"Zoë\",\"lines\":[{\"sku\":\"bolt\",\"quantity\":3}]}";

  /** A native build reads each key as a file. */
  @BeforeAll
  static void start() throws IOException {
    USER.shell("examples/programs/build").ok();
    CLUSTER.up();
    USER.variables.put("QUORATE_TIMEOUT", "60s");
    Map.of(
            "depots/north",
            Files.readString(EXAMPLES.resolve("go/north.json")),
            "orders/1",
            ORDER,
            "prices/bolt",
            "25",
            "rates/loan",
            "600",
            "ledger/1",
            "{\"Supplier\":\"Acme\",\"Amount\":\"0.10\"}",
            "ledger/2",
            "{\"Supplier\":\"Acme\",\"Amount\":\"010.2\"}",
            "stock/a",
            "4",
            "stock/b/c",
            "-9")
        .forEach(
            (key, value) -> {
              Disk.write(USER.file("tree").resolve(key), value);
              USER.run("put", key, value).ok();
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          primes  | "1000000000"       | 1000000000               | 50847534
          total   | "stock"            | stock                    | 2 keys, total -5
          invoice | orders/1           | "$(cat orders/1)"        | "total":75
          loan    | "100000","360"     | 100000 360               | 360,
          route   | depots/north,"3"   | "$(cat depots/north)" 3  | "routes":[
          totals  | "ledger","Supplier","Amount" | ledger Supplier Amount | {"Acme":"10.30"}
          """)
  void anExampleGivesTheBytesOfItsNativeBuild(
      String name, String arguments, String nativeArguments, String expected) {
    USER.run("fn", "deploy", name, EXAMPLES.resolve("target/" + name + ".wasm")).ok();
    String printed =
        USER.shell(
                "cd "
                    + USER.file("tree")
                    + " && "
                    + EXAMPLES.resolve("target/" + name)
                    + " "
                    + nativeArguments)
            .ok()
            .out();
    Path receipt = USER.file(name + ".json");
    assertThat(
            USER.run(
                    "job",
                    "run",
                    name + "(" + arguments + ")",
                    "--out",
                    "results/" + name,
                    "--receipt",
                    receipt,
                    "--raw")
                .ok()
                .out())
        .isEqualTo(printed)
        .contains(expected);
    USER.run("verify", receipt, "--genesis", CLUSTER.cluster.genesis()).ok();
    assertThat(USER.run("job", "run", name + "()").exits(1).line("BAD"))
        .matches(".*exited with code 1\\. Its standard error began: .*" + name + ".*");
  }

  @Test
  void aBlockHoldsFiveHundredCallsOfARustFunction() {
    USER.run("fn", "deploy", "bill", EXAMPLES.resolve("target/invoice.wasm")).ok();
    try (ChainClient chain = USER.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(CLUSTER.admin())) {
      Command call = Command.of(Language.statement("bill(orders/1)"));
      assertThat(writer.write(call).orThrow().outcome().value().text()).contains("\"total\":75");
      assertThat(500 * writer.write(call).orThrow().command().fuel())
          .isLessThanOrEqualTo(Limits.BLOCK_FUEL);
    }
  }
}
