package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.PublicKey;
import io.quorate.proxy.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Four operators run the commands of docs/deployment.md, with the shipped nginx.conf. Only the
 * folder "public" passes between them.
 */
@Tag("tools")
class DeploymentIT {
  private static final List<String> NAMES = List.of("acme", "bolt", "crux", "dune");

  @AutoClose private final Processes processes = new Processes();
  private final int base = FreePorts.base();
  private final Map<String, User> users = new LinkedHashMap<>();
  private final Path shared = new User("deployment-public").home.folder();

  @AfterEach
  void stopNginx() {
    NAMES.stream().map(name -> name + "-nginx").filter(processes::isAlive).forEach(processes::stop);
  }

  @Test
  void fourOperatorsFoundAChainAndRestoreANode() throws IOException {
    found();
    User acme = users.get("acme");
    User client = new User("deployment-client");
    String key = client.run("keys", "new", "app", "--raw").ok().out().strip();
    acme.run("grant", key, "/").exits(7);
    assertThat(users.get("bolt").run("admins", "pending").ok().line("PENDING"))
        .contains(" 1/3 grant " + key);
    assertThat(acme.run("admins", "approve", "17-ab").exits(2).line("BAD"))
        .contains("after PENDING");
    approve("bolt", "crux");
    assertThat(client.run("cluster", "stop").ok().line("NOTE")).contains("no local cluster");

    List<Object> trust =
        List.of(
            "trust",
            "--genesis",
            shared.resolve("chain/genesis.json"),
            "--node",
            url(2, 43),
            "--judge",
            url(0, 44));
    assertThat(client.run(trust.toArray()).ok().line("NOTE")).contains("--ca FILE");
    assertThat(client.run("trust", "--ca", shared.resolve("ca.pem")).ok().line("NOTE"))
        .contains("--credential FILE");
    assertThat(
            client
                .run("get", "a", "--node", url(2, 43).replace("localhost", "127.0.0.1"))
                .exits(5)
                .line("BAD"))
        .contains("not for the name 127.0.0.1");
    assertThat(client.run("trust", "--credential", shared.resolve("app.login")).ok().line("NOTE"))
        .contains("refused your user and password");
    client
        .run(
            "trust",
            "--credential",
            Files.writeString(client.file("login.txt"), "\ufeffapp:app's password\r\n"),
            "--judge",
            url(0, 44))
        .ok();
    client.run("put", "a=1").ok();
    assertThat(client.run("get", "a", "--node", url(3, 43)).exits(5).line("BAD"))
        .contains("--for " + url(3, 43));
    client.run("trust", "--credential", client.file("login.txt"), "--for", url(3, 43)).ok();
    assertGatewayAnswers(acme);

    User dune = users.get("dune");
    Path backup = shared.resolve("dune.backup");
    dune.run("node", "backup", backup).ok();
    client.run("put", "a=2").ok();
    PublicKey first = node(dune).validatorKey().publicKey();
    processes.kill("dune-app", "dune-engine");
    Disk.delete(node(dune).store());
    assertThat(dune.run("node", "restore", backup).ok().line("VALIDATOR"))
        .isEqualTo(first.toString());
    assertRejoins(dune, client, "2");

    // Now the whole machine is lost, and with it the record of what its key has signed.
    processes.kill("dune-app", "dune-engine");
    Disk.delete(node(dune).folder());
    String second = dune.run("node", "restore", backup).ok().line("OBSERVER");
    assertThat(second).isNotEqualTo(first.toString());
    processes.startNode(dune, "dune", node(dune), "");
    Web.awaitHealthy(node(dune));
    acme.run("validators", "remove", "dune").exits(7);
    approve("bolt", "crux");
    acme.run("validators", "add", "dune", second, "--force").exits(7);
    approve("bolt", "crux");
    assertRejoins(dune, client, "2");

    User observer = new User("deployment-observer");
    observer
        .run(
            "node",
            "init",
            "--genesis",
            shared.resolve("chain/genesis.json"),
            "--node",
            url(0, 43) + "," + url(1, 43),
            "--sync",
            "--judge",
            url(0, 44),
            "--base-port",
            base + 500,
            "--ca",
            shared.resolve("ca.pem"),
            "--credential",
            client.file("login.txt"))
        .ok();
    processes.startNode(observer, "observer", node(observer), "");
    Web.awaitHealthy(node(observer));
    assertThat(observer.run("get", "a").ok().line("RESULT")).isEqualTo("2");
    observer.run("judge", "cases").ok();
    acme.run("node", "set", "--add-peer", node(observer).rpc()).ok();
    User.patiently()
        .until(() -> Files.readString(acme.file("acme-app.log")).contains("now asks 4 peer(s)"));
    assertThat(client.run("judge", "cases", "--json").ok().json())
        .allSatisfy(found -> assertThat(found.path("convicted")).isEmpty());
  }

  private void found() throws IOException {
    List<String> steps =
        Pattern.compile("(?s)```sh\n(.*?)```")
            .matcher(Files.readString(User.CHECKOUT.resolve("docs/deployment.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    for (String name : NAMES) {
      int n = NAMES.indexOf(name);
      User user = new User("deployment-" + name);
      users.put(name, user);
      user.variables.putAll(
          Map.of(
              "NAME",
              name,
              "HOST",
              "localhost",
              "PATH",
              User.CHECKOUT + ":/usr/sbin:" + System.getenv("PATH")));
      follow(
          user,
          step(steps, "openssl req")
                  .replace(
                      "--host \"$HOST\"",
                      "--host \"$HOST\" --rpc " + url(n, 43) + " --base-port " + (base + 100 * n))
              + "cp $NAME.member.json $NAME.ca.pem $NAME.login '"
              + shared
              + "'");
    }
    Files.writeString(
        shared.resolve("app.login"),
        "app:" + users.get("acme").shell("openssl passwd -6 \"app's password\"").ok().out());
    follow(
        users.get("bolt"),
        "cd '"
            + shared
            + "'\n"
            + step(steps, "genesis assemble")
                .replace("https://node.acme.example:8443", url(0, 44)));
    for (String name : NAMES) {
      User user = users.get(name);
      follow(user, "cp -R '" + shared + "'/* .\n" + step(steps, "node join"));
      startNginx(name);
      processes.startNode(user, name, node(user), "");
    }
    Disk.copy(users.get("acme").file("ca.pem"), shared.resolve("ca.pem"));
    processes.start(
        users.get("acme"),
        "judge",
        "./quorate judge serve --genesis \"$QUORATE_HOME/node/config/genesis.json\" --listen"
            + " 127.0.0.1:"
            + (base + 80));
    processes.awaitPort("judge", base + 80);
    users.values().forEach(user -> Web.awaitHealthy(node(user)));
    assertThat(users.get("acme").file("acme-app.log")).content().contains("Listening for peers");
    users.values().forEach(user -> user.variables.put("QUORATE_TIMEOUT", "60s"));
  }

  private void startNginx(String name) throws IOException {
    User user = users.get(name);
    int own = base + 100 * NAMES.indexOf(name);
    String servers =
        Files.readString(User.CHECKOUT.resolve("deploy/nginx.conf"))
            .replace("/etc/quorate", user.home.folder().toString());
    for (var port : Map.of("listen 443", 43, "listen 8443", 44, "listen 9443", 45).entrySet()) {
      servers = servers.replace(port.getKey(), "listen 127.0.0.1:" + (own + port.getValue()));
    }
    servers =
        servers
            .replace(":26657", ":" + (own + 57))
            .replace(":26080", ":" + (own + 80))
            .replace(":26090", ":" + (own + 90));
    String temporary =
        Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
            .map(kind -> kind + "_temp_path " + kind + ";")
            .collect(joining());
    Files.writeString(
        user.file("nginx.conf"),
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; "
            + temporary
            + servers
            + "}");
    processes.start(user, name + "-nginx", "nginx -e stderr -p \"$QUORATE_HOME\" -c nginx.conf");
    processes.awaitPort(name + "-nginx", own + 43);
  }

  private void assertGatewayAnswers(User acme) {
    processes.start(acme, "gateway", "./quorate serve --private --listen 127.0.0.1:" + (base + 90));
    processes.awaitPort("gateway", base + 90);
    String curl = "cd \"$QUORATE_HOME\"; curl -s --cacert ca.pem '" + url(0, 45) + "/v1/get?key=a'";
    assertThat(acme.shell(curl).ok().out()).contains("needs the gateway's token");
    acme.shell("cd \"$QUORATE_HOME\"; grep -Ff gateway-token gateway.log").exits(1);
    assertThat(
            acme.shell(curl + " -H \"Authorization: Bearer $(cat gateway-token)\"")
                .ok()
                .json()
                .path("value")
                .asText())
        .isEqualTo("1");
    String status =
        "cd \"$QUORATE_HOME\"; curl -s --cacert ca.pem -o /dev/null -w '%{http_code}"
            + " %{size_upload}' ";
    assertThat(
            Stream.of("/metrics", "/metrics/")
                .map(path -> acme.shell(status + url(0, 45) + path).ok().out()))
        .containsOnly("404 0");
    String manyKeys =
        IntStream.range(0, 250).mapToObj(n -> "key=" + "k".repeat(240) + n).collect(joining("&"));
    assertThat(
            acme.shell(
                    status
                        + "-H \"Authorization: Bearer $(cat gateway-token)\" '"
                        + url(0, 45)
                        + "/v1/values?"
                        + manyKeys
                        + "'")
                .ok()
                .out())
        .isEqualTo("200 0");
    // Only 1 MB of the announced body is ever sent, so an answer shows that nginx did not wait for
    // the rest.
    assertThat(
            acme.shell(
                    "head -c 1000000 /dev/zero | ("
                        + status
                        + "--max-time 100 -H 'Content-Length: 60000000' -H Expect: --data-binary @-"
                        + " "
                        + url(0, 45)
                        + "/v1/import)")
                .out())
        .startsWith("401 ");
    processes.stop("gateway");
  }

  /** With another validator paused, no block comes without this one's vote. */
  private void assertRejoins(User dune, User client, String value) {
    processes.startNode(dune, "dune", node(dune), "");
    Web.awaitHealthy(node(dune));
    client.shell("kill -STOP " + processes.pid("bolt-engine")).ok();
    assertThat(
            client
                .run("put", "b=get(a)", "--node", url(3, 43), "--timeout", "100s")
                .ok()
                .line("INFO"))
        .isEqualTo(value);
    client.shell("kill -CONT " + processes.pid("bolt-engine")).ok();
  }

  private void approve(String... names) {
    String id = users.get("acme").run("admins", "pending", "--raw").ok().out().strip();
    for (String name : names) {
      users
          .get(name)
          .run("admins", "approve", id)
          .exits(name.equals(names[names.length - 1]) ? 0 : 7);
    }
  }

  private static String step(List<String> steps, String mark) {
    return steps.stream().filter(step -> step.contains(mark)).findFirst().orElseThrow();
  }

  private static void follow(User user, String commands) {
    user.shell("set -e; cd \"$QUORATE_HOME\"\n" + commands).ok();
  }

  private String url(int member, int port) {
    return "https://localhost:" + (base + 100 * member + port);
  }

  private static NodeHome node(User user) {
    return new NodeHome(user.file("node"));
  }
}
