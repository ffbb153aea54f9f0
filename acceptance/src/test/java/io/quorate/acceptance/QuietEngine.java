package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.proxy.files.Disk;
import java.nio.file.Path;

/**
 * The real engine, with a longer sleep between its looks for new votes. At the product's 5 ms, a
 * dozen idle engines would take most of a core.
 */
final class QuietEngine {
  static final Path SCRIPT =
      write(User.CHECKOUT.resolve("acceptance/target/engines/" + ProcessHandle.current().pid()));

  private QuietEngine() {}

  private static Path write(Path script) {
    Disk.write(
        script,
        "#!/bin/sh\nexport CMT_CONSENSUS_PEER_GOSSIP_SLEEP_DURATION=20ms\nexec '"
            + Testbed.HOST.engine().toString().replace("'", "'\\''")
            + "' \"$@\"\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    return script;
  }
}
