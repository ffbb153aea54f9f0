package io.quorate.cli.cluster;

import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Shell;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.operations.cluster.Layout;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.host.Host;
import io.quorate.operations.host.Jvm;
import io.quorate.operations.host.Logs;
import io.quorate.proxy.Environment;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.Home;
import io.quorate.proxy.runtime.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Tells the story of a faulty quorum with real commands, on a cluster of its own. */
final class DisputeDemo {
  private static final Duration VERDICT_TIME = Duration.ofMinutes(1);

  private final Home home;
  private final LocalCluster cluster;

  DisputeDemo(Home user, Host host) {
    home = new Home(user.folder().resolve("dispute-demo"));
    cluster = new LocalCluster(home, host);
  }

  /** Leaves the files and no process. The next run erases them. */
  void run(Layout layout) {
    Thread stop = new Thread(this::stop);
    // Not the cluster's own lock, which the story's commands take.
    Disk.locked(
        home.folder().resolve("demo.lock"),
        () -> {
          Runtime.getRuntime().addShutdownHook(stop);
          try {
            cluster.delete();
            Disk.delete(home.folder().resolve("profiles"));
            cluster.init(layout);
            cluster.start(cluster.all());
            tell();
          } finally {
            stop();
          }
        });
    System.out.printf(
        "%nThe cluster is stopped. The verdict and both chains are in %s.%n", home.folder());
  }

  private void tell() {
    String honest = cluster.nodes().get(0).rpc().toString();
    String faulty = cluster.nodes().get(1).rpc().toString();
    step(
        "A profile heeds its chain's Judge. This one drops it, to show what a quorum can do before"
            + " a verdict.",
        Exit.DONE,
        "trust",
        "--alone");
    step("An ordinary write.", Exit.DONE, "put", "balance=100", "--node", honest);
    step(
        "This write sets off the drill in nodes 2, 3 and 4. They are a quorum, so their false state"
            + " verifies.",
        Exit.DONE,
        "txverify",
        "wrong=234",
        "--node",
        faulty);
    step(
        "They can now prove a key that nobody wrote.",
        Exit.DONE,
        "get",
        "wrong/forged",
        "--node",
        faulty);
    step("And they go on taking writes.", Exit.DONE, "put", "balance=0", "--node", faulty);
    awaitVerdict();
    System.out.printf("%nNode 1 is honest and alone. Its monitor has logged:%n");
    new Logs(cluster.nodes().get(0).app().log())
        .newLines().stream()
            .filter(line -> line.contains("DISAGREEMENT"))
            .forEach(System.out::println);
    step(
        "It sent the Judge the block, and the part of the tree that the block read. The Judge"
            + " counts no heads: it ran the block.",
        Exit.DONE,
        "judge",
        "show",
        "1");
    step("The verdict is a file.", Exit.DONE, "judge", "export", "1", "verdict.json");
    step(
        "Anyone can check it offline, so nobody has to trust the Judge.",
        Exit.DONE,
        "verify",
        "verdict.json");
    step(
        "A client that asks the Judge no longer believes the quorum.",
        Exit.UNVERIFIED,
        "get",
        "balance",
        "--node",
        faulty,
        "--judge",
        cluster.judge().address().toString());
    step(
        "Recovery begins a new chain from the honest node's state, and lists the writes that are"
            + " void.",
        Exit.DONE,
        "cluster",
        "repair");
    step(
        "What was written before the fault is there.",
        Exit.DONE,
        "get",
        "balance",
        "--node",
        faulty);
    step("The forgery is not.", Exit.ABSENT, "get", "wrong/forged", "--node", faulty);
  }

  private void awaitVerdict() {
    try (JudgeClient judge = cluster.judge().connect()) {
      Deadline deadline = Environment.SYSTEM.deadline(VERDICT_TIME);
      while (judge.page(Map.of("kind", VerdictKind.FAULTY_QUORUM.label())).isEmpty()) {
        if (!deadline.pause(Duration.ofMillis(250))) {
          throw new UnreachableException(
              "No verdict came. The logs are in " + cluster.folder() + ".");
        }
      }
    }
  }

  private void step(String story, Exit expected, String... arguments) {
    System.out.printf("%n%s%n$ %s%n", story, Shell.line("quorate", List.of(arguments)));
    System.out.flush();
    ProcessBuilder command =
        new ProcessBuilder(
                Jvm.command(
                    List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"), List.of(arguments)))
            .directory(home.folder().toFile())
            .inheritIO();
    command.environment().keySet().removeIf(name -> name.startsWith("QUORATE_"));
    command.environment().put("QUORATE_HOME", home.folder().toString());
    command.environment().put("QUORATE_ENGINE", cluster.host().engine().toString());
    try {
      int exit = command.start().onExit().join().exitValue();
      if (exit != expected.code) {
        throw new UnreachableException(
            "That ended with "
                + exit
                + ", not "
                + expected.code
                + ". The logs are in "
                + cluster.folder()
                + ".");
      }
    } catch (IOException e) {
      throw Disk.failed("start a process in", home.folder(), e);
    }
  }

  private void stop() {
    if (cluster.exists()) {
      cluster.stop(cluster.all());
    }
  }
}
