package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.files.Disk;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Four operators' nodes on the slow network that {@code acceptance/network} lays out. It prints the
 * figures of docs/performance.md.
 */
@Tag("long")
class NetworksIT {
  private static final List<Integer> MACHINES = List.of(1, 2, 3, 4);
  private static final int ROUND_TRIP_MILLIS = Integer.getInteger("roundTrip", 100);
  private static final Duration LONG_CUT =
      Duration.ofSeconds(Integer.getInteger("cutSeconds", 270));

  /**
   * A user's promise, which no speed of this machine decides: it is a sum of the product's own
   * waits.
   */
  private static final Duration REUNION = Duration.ofSeconds(15);

  private final String network = "quorate" + ProcessHandle.current().pid();
  private final User router = new User("networks");
  private final Map<Integer, User> users = new TreeMap<>();
  private final Processes processes = new Processes();

  @BeforeEach
  void layOut() {
    network("up");
    name(2);
    for (int n : MACHINES) {
      processes.start(
          router,
          "wire" + n,
          "acceptance/network " + network + " wire " + n + " " + ROUND_TRIP_MILLIS);
      User user = new User("networks-" + n);
      user.variables.putAll(
          Map.of(
              "QUORATE_JAVA_OPTIONS",
              "-Xmx1g -Djdk.net.hosts.file=" + router.file("hosts"),
              "no_proxy",
              "*"));
      users.put(n, user);
      user.run(
              "genesis",
              "member",
              "node" + n,
              "--host",
              "node" + n + (n == 4 ? ":30656" : ""),
              "--rpc",
              "http://node" + n + ":26657",
              "--out",
              router.file(n + ".member.json"))
          .ok();
    }
    router
        .shell(
            "./quorate genesis assemble \"$QUORATE_HOME\"/*.member.json --open --out"
                + " \"$QUORATE_HOME/chain\"")
        .ok();
    for (int n : MACHINES) {
      User user = users.get(n);
      user.run("node", "join", router.file("chain")).ok();
      // This network has no nginx before the RPC.
      user.shell(
              "sed -i s/127.0.0.1:26657/0.0.0.0:26657/ \"$QUORATE_HOME/node/config/config.toml\"")
          .ok();
      processes.start(
          user, "engine" + n, on(n) + "./quorate engine node --home \"$QUORATE_HOME/node\"");
      processes.start(user, "app" + n, on(n) + "./quorate node");
    }
    User.patiently().ignoreExceptions().until(this::allAreLinked);
    User.patiently().until(() -> quorate(1, "put a=1").exit() == 0);
  }

  @AfterEach
  void clearAway() {
    processes.close();
    network("down");
  }

  @Test
  void theLargestBlockCommitsWithinThreeRounds() {
    bench("lone writes", "--callers 1 --duration 30s");
    bench("lone reads", "--work read --callers 1 --duration 10s");
    bench("1,000 writes a second", "--rate 1000 --duration 30s");
    bench("2,000 callers", "--callers 2000 --duration 30s");
    long first = height();
    // Two of these make the largest transaction, and ten are 3.5 MB.
    bench(
        "ten values of 349 kB at once",
        "--callers 10 --value-size 349000 --warm-up 0 --duration 60s --timeout 120s");
    Map<Long, Long> rounds = new TreeMap<>();
    long largest = 0;
    for (long height = first, last = height(); height < last; height++) {
      JsonNode block =
          rpc(1, "blockchain?minHeight=" + height + "&maxHeight=" + height).at("/block_metas/0");
      if (Json.number(block, "num_txs") > 0) {
        largest = Math.max(largest, Json.number(block, "block_size"));
        rounds.merge(
            Json.number(rpc(1, "commit?height=" + height).at("/signed_header/commit"), "round") + 1,
            1L,
            Long::sum);
      }
    }
    System.out.println(
        "FIGURE: the largest block had "
            + largest
            + " bytes. Blocks by the rounds that they took: "
            + rounds);
    assertThat(largest).isGreaterThan(Limits.PROPOSAL_BYTES * 9L / 10);
    assertThat(rounds.keySet()).allMatch(count -> count <= 3);
  }

  @Test
  void nodesFindEachOtherSoonAfterAnyOutage() {
    outage("a cut of 8 s", Duration.ofSeconds(8), () -> {}, 3, 4);
    outage("a cut of 45 s", Duration.ofSeconds(45), () -> {}, 3, 4);
    outage("a cut of " + LONG_CUT.toSeconds() + " s", LONG_CUT, () -> {}, 1, 2, 3, 4);
    // As both names change, neither of the two can be found at an address that the other has known.
    outage(
        "a cut in which two names got other addresses",
        Duration.ofSeconds(30),
        () -> {
          network("renumber 2");
          network("renumber 3");
          name(3);
        },
        2,
        3);
  }

  private void outage(String what, Duration lasting, Runnable meanwhile, int... machines) {
    network("cut " + IntStream.of(machines).mapToObj(Integer::toString).collect(joining(" ")));
    meanwhile.run();
    // A write that waits leaves unacknowledged bytes on the links, which TCP sends again ever more
    // seldom.
    CompletableFuture<Output> write =
        Testbed.async(
            () -> quorate(1, "put a=2 --timeout " + lasting.plusMinutes(2).toSeconds() + "s"));
    Testbed.sleep(lasting);
    long halted = height();
    long began = System.nanoTime();
    network("cut");
    User.patiently().ignoreExceptions().until(() -> height() > halted && allAreLinked());
    Duration took = Duration.ofNanos(System.nanoTime() - began);
    System.out.println(
        "FIGURE: after "
            + what
            + ", all were linked and a block was made in "
            + took.toMillis()
            + " ms");
    Testbed.join(write);
    quorate(4, "put a=3").ok();
    assertThat(took).as(what).isLessThan(REUNION);
  }

  private void bench(String what, String options) {
    Output figures = quorate(1, "bench " + options).ok();
    System.out.println("FIGURE: " + what + ": " + figures.out().replace('\n', ' '));
  }

  private boolean allAreLinked() {
    return MACHINES.stream()
        .allMatch(n -> Json.number(rpc(n, "net_info"), "n_peers") == MACHINES.size() - 1);
  }

  private long height() {
    return Json.number(rpc(1, "status").path("sync_info"), "latest_block_height");
  }

  /** Gives the names of machines 2 and 3 addresses that end in this number. */
  private void name(int ending) {
    Disk.write(
        router.file("hosts"),
        "127.0.0.1 localhost\n"
            + MACHINES.stream()
                .map(n -> "10.77." + n + "." + (n == 2 || n == 3 ? ending : 2) + " node" + n + "\n")
                .collect(joining()));
  }

  private JsonNode rpc(int machine, String call) {
    return router
        .shell(on(machine) + "curl -sS --noproxy '*' 'http://127.0.0.1:26657/" + call + "'")
        .ok()
        .json()
        .path("result");
  }

  private Output quorate(int machine, String arguments) {
    return users.get(machine).shell(on(machine) + "./quorate " + arguments);
  }

  private String on(int machine) {
    return "env PATH=\"$PATH:/usr/sbin\" ip netns exec " + network + "-" + machine + " ";
  }

  private void network(String action) {
    router.shell("acceptance/network " + network + " " + action).ok();
  }
}
