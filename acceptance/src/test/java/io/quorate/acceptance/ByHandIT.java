package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.operations.node.NodeHome;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ByHandIT {
  private final User user = new User("by hand");
  private final List<Process> processes = new ArrayList<>();

  @Test
  void oneNodeRunsWhicheverProcessStartsFirst() throws IOException {
    int base = FreePorts.base();
    Output made = user.run("node", "init", "--open", "--base-port", base).ok();
    assertThat(made.line("APP")).matches("java -jar .*quorate.jar'? node .*");

    start(made, "ENGINE");
    User.patiently()
        .until(() -> Files.readString(user.file("ENGINE.log")).contains("failed to connect"));
    start(made, "APP");
    awaitReady();
    user.run("put", "a/b=10").ok();
    assertThat(user.run("get", "a/b").ok().line("RESULT")).isEqualTo("10");
    assertThat(Files.readString(user.file("APP.log")))
        .containsPattern("Listening for the engine on /.*abci.sock");
    assertThat(Testbed.HOST.isFree(base + 58))
        .as("no other user can reach the application")
        .isTrue();
    assertThat(user.run("node", "reset").exits(2).line("BAD")).contains("seems to be running");
    stop();

    Output again = user.run("node", "reset").ok();
    assertThat(again.line("CHAIN")).isNotEqualTo(made.line("CHAIN"));
    start(again, "APP");
    User.patiently().until(() -> Files.readString(user.file("APP.log")).contains("Listening"));
    processes.add(
        user.spawn("./quorate engine node --home \"$QUORATE_HOME/node\"", user.file("ENGINE.log")));
    awaitReady();
    user.run("get", "a/b").exits(3);
  }

  @Test
  void aNodeOnTcpMovesToASocketUnlessItsOperatorAsksForTcp() throws IOException {
    int base = FreePorts.base();
    // Too long for a socket's path, and in need of quoting.
    NodeHome node = new NodeHome(user.file("a \"quoted\" folder " + "x".repeat(100)));
    Output made =
        user.run("node", "init", "--open", "--base-port", base, "--dir", node.folder()).ok();
    String tcp = "127.0.0.1:" + (base + 58);
    Files.writeString(
        node.config().file(),
        Files.readString(node.config().file())
            .replaceFirst(
                "# Quorate keeps this path.*\nproxy_app = .*",
                "proxy_app = \"tcp://" + tcp + "\""));

    processes.add(user.spawn(made.line("APP") + " --abci " + tcp, user.file("APP.log")));
    start(made, "ENGINE");
    awaitReady();
    user.run("put", "a=1").ok();
    assertThat(node.config().file()).content().contains("tcp://" + tcp);
    stop();

    start(made, "APP");
    User.patiently().until(() -> Files.readString(user.file("APP.log")).contains("abci.sock"));
    start(made, "ENGINE");
    awaitReady();
    assertThat(user.run("get", "a").ok().line("RESULT")).isEqualTo("1");
    assertThat(Testbed.HOST.isFree(base + 58)).isTrue();
  }

  private void start(Output printed, String label) throws IOException {
    processes.add(user.spawn(printed.line(label), user.file(label + ".log")));
  }

  private void awaitReady() {
    User.patiently().until(() -> user.run("status").exit() == 0);
  }

  @AfterEach
  void stop() {
    Collections.reverse(processes);
    processes.forEach(Process::destroy);
    User.patiently().until(() -> processes.stream().noneMatch(Process::isAlive));
    processes.clear();
  }
}
