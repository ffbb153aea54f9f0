package io.quorate.cli.cluster;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Confirmation;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.Report;
import io.quorate.cli.node.RecoverCommand;
import io.quorate.operations.cluster.ClusterMembers;
import io.quorate.operations.cluster.ClusterRepair;
import io.quorate.operations.cluster.Layout;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.Shard;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Home;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "cluster",
    description = "Run a cluster on this machine, on loopback.",
    subcommands = {
      ClusterCommand.Init.class,
      ClusterCommand.Start.class,
      ClusterCommand.Up.class,
      ClusterCommand.Stop.class,
      ClusterCommand.Reset.class,
      ClusterCommand.Delete.class,
      ClusterCommand.Show.class,
      ClusterCommand.AddNode.class,
      ClusterCommand.RemoveNode.class,
      ClusterCommand.Repair.class,
      ClusterLogsCommand.class
    },
    footer = {"  quorate cluster up --open", "  quorate cluster stop"})
public final class ClusterCommand extends Group {
  /** Changes the cluster, one command at a time, and then shows it. */
  public abstract static class Change extends Action {

    public abstract void change(LocalCluster cluster);

    @Override
    public Exit run(Report report) {
      LocalCluster cluster = new LocalCluster(Home.fromEnvironment(), Action::progress);
      cluster.exclusively(() -> change(cluster));
      if (cluster.exists()) {
        show(cluster, report);
      }
      return report.ok();
    }
  }

  private static void show(LocalCluster cluster, Report report) {
    List<NodeHome> all = cluster.nodes();
    report.text("CHAIN", GenesisFile.trust(cluster.genesis()).chainId());
    report.text("GENESIS", cluster.genesis());
    ArrayNode nodes = report.json().put("open", cluster.layout().open()).putArray("nodes");
    for (NodeHome node : all) {
      int shard = Shard.numberOf(GenesisFile.trust(node.genesis()).chainId());
      Optional<Long> app = node.app().process().map(ProcessHandle::pid);
      Optional<Long> engine = node.engine().process().map(ProcessHandle::pid);
      String state =
          app.isPresent() && engine.isPresent()
              ? "running"
              : app.isEmpty() && engine.isEmpty() ? "stopped" : "broken";
      nodes
          .addObject()
          .put("name", node.name())
          .put("rpc", node.rpc().toString())
          .put("shard", shard)
          .put("state", state)
          .put("appPid", app.orElse(null))
          .put("enginePid", engine.orElse(null));
      report.line(
          "NODE",
          node.name()
              + " "
              + node.rpc()
              + " "
              + state
              + (shard == 0 ? "" : " shard=" + shard)
              + app.map(pid -> " app=" + pid).orElse("")
              + engine.map(pid -> " engine=" + pid).orElse(""));
    }
    Optional<Long> judge = cluster.judge().daemon().process().map(ProcessHandle::pid);
    String state = judge.isPresent() ? "running" : "stopped";
    report
        .json()
        .put("drills", cluster.layout().drills())
        .putObject("judge")
        .put("address", cluster.judge().address().toString())
        .put("state", state)
        .put("pid", judge.orElse(null));
    report.line(
        "JUDGE",
        cluster.judge().address() + " " + state + judge.map(pid -> " pid=" + pid).orElse(""));
    cluster
        .directory()
        .ifPresent(
            directory -> {
              Optional<Long> pid = directory.home().daemon().process().map(ProcessHandle::pid);
              report
                  .json()
                  .putObject("directory")
                  .put("address", directory.address().toString())
                  .put("state", pid.isPresent() ? "running" : "stopped")
                  .put("pid", pid.orElse(null));
              report.line(
                  "DIRECTORY",
                  directory.address() + pid.map(id -> " running pid=" + id).orElse(" stopped"));
            });
    if (cluster.layout().drills()) {
      report.line("DRILLS", "on, through the key 'wrong'");
    }
  }

  @CommandLine.Command(
      name = "repair",
      description = {
        "Start what is stopped, and do what the Judge's verdicts call for.",
        "Nodes of a split or a faulty minority are rolled back and rejoin. After a faulty quorum a"
            + " new chain begins from an honest node, and the profile 'local' moves to it."
      },
      footer = "  quorate cluster repair")
  public static final class Repair extends Action {
    @Override
    public Exit run(Report report) {
      Home home = Home.fromEnvironment();
      LocalCluster cluster = new LocalCluster(home, Action::progress);
      cluster.exclusively(
          () -> {
            List<ClusterRepair.Done> all =
                cluster.chains().stream()
                    .map(chain -> new ClusterRepair(home, chain, Action::progress).run())
                    .toList();
            var done =
                new ClusterRepair.Done(
                    all.stream().flatMap(part -> part.repaired().stream()).toList(),
                    all.stream().flatMap(part -> part.recovery().stream()).findFirst());
            done.repaired().forEach(report.json().putArray("repaired")::add);
            if (!done.repaired().isEmpty() || done.recovery().isEmpty()) {
              report.line(
                  "REPAIRED",
                  done.repaired().isEmpty()
                      ? "nothing; every node runs, and they agree"
                      : String.join(" ", done.repaired()));
            }
            done.recovery().ifPresent(recovery -> RecoverCommand.show(recovery, report));
          });
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "add-node",
      description =
          "Make one more node, let it fetch the state from the running ones, and make it a"
              + " validator.",
      footer = "  quorate cluster add-node")
  public static final class AddNode extends Change {
    @Option(
        names = "--shard",
        order = 1,
        paramLabel = "N",
        description = "Add it to this shard (default: 1).")
    public int shard = 1;

    @Override
    public void change(LocalCluster cluster) {
      List<LocalCluster> chains = cluster.chains();
      if (shard < 1 || shard > chains.size()) {
        throw new InputException(
            "The cluster has %d chain(s), and no shard %d.", chains.size(), shard);
      }
      new ClusterMembers(Home.fromEnvironment(), chains.get(shard - 1), Action::progress).add();
    }
  }

  @CommandLine.Command(
      name = "remove-node",
      description = "Take a node out of the validators, stop it, and erase it.",
      footer = "  quorate cluster remove-node node1")
  public static final class RemoveNode extends Change {
    @Parameters(paramLabel = "NODE", description = "Such as node1.")
    public String name = "";

    @Option(
        names = "--force",
        order = 1,
        description = "Take it out even though the chain may then halt.")
    public boolean force;

    @Mixin public Confirmation confirmation = new Confirmation();

    @Override
    public void change(LocalCluster cluster) {
      cluster
          .parts(List.of(name))
          .nodes()
          .forEach(node -> confirmation.askBeforeErasing("the keys and data in " + node.folder()));
      new ClusterMembers(
              Home.fromEnvironment(),
              cluster.parts(List.of(name)).nodes().stream()
                  .map(cluster::chainOf)
                  .findAny()
                  .orElse(cluster),
              Action::progress)
          .remove(name, force);
    }
  }

  @CommandLine.Command(
      name = "init",
      description = "Make a new chain's nodes and the profile 'local', without starting them.",
      footer = "  quorate cluster init --nodes 4 --open")
  public static final class Init extends Change {
    @Mixin public LayoutOptions layout = new LayoutOptions();

    @Override
    public void change(LocalCluster cluster) {
      cluster.init(layout.resolve(cluster, false));
    }
  }

  @CommandLine.Command(
      name = "start",
      description = "Start the nodes that are not running, and return when they are ready.",
      footer = {"  quorate cluster start", "  quorate cluster start node2"})
  public static final class Start extends Change {
    @Parameters(paramLabel = "NODE", description = "Only these nodes, 'judge' or 'directory'.")
    public List<String> names = new ArrayList<>();

    @Override
    public void change(LocalCluster cluster) {
      cluster.start(cluster.parts(names));
    }
  }

  @CommandLine.Command(
      name = "up",
      description = "Make the cluster if there is none, and start it.",
      footer = "  quorate cluster up --nodes 1")
  public static final class Up extends Change {
    @Mixin public LayoutOptions layout = new LayoutOptions();

    @Override
    public void change(LocalCluster cluster) {
      layout.up(cluster, false);
    }
  }

  @CommandLine.Command(
      name = "stop",
      description = "Stop the nodes, and return when they are gone. Their data stays.",
      footer = {"  quorate cluster stop", "  quorate cluster stop node2"})
  public static final class Stop extends Change {
    @Parameters(paramLabel = "NODE", description = "Only these nodes, 'judge' or 'directory'.")
    public List<String> names = new ArrayList<>();

    @Override
    public void change(LocalCluster cluster) {
      if (cluster.exists() || !names.isEmpty()) {
        cluster.stop(cluster.parts(names));
      }
    }
  }

  @CommandLine.Command(
      name = "reset",
      description =
          "Erase the cluster, make a new chain, and start it. Settings stay unless a flag changes"
              + " them.",
      footer = "  quorate cluster reset --no-open")
  public static final class Reset extends Change {
    @Mixin public LayoutOptions layout = new LayoutOptions();

    @Mixin public Confirmation confirmation = new Confirmation();

    @Override
    public void change(LocalCluster cluster) {
      Layout wanted = layout.resolve(cluster, false);
      if (cluster.exists()) {
        confirmation.askBeforeErasing("the local cluster's data in " + cluster.folder());
      }
      cluster.reset(wanted);
      cluster.start(cluster.all());
    }
  }

  @CommandLine.Command(
      name = "delete",
      description = "Stop the cluster, and erase its data and its profile. Your keys stay.",
      footer = "  quorate cluster delete")
  public static final class Delete extends Change {
    @Mixin public Confirmation confirmation = new Confirmation();

    @Override
    public void change(LocalCluster cluster) {
      if (cluster.exists()) {
        confirmation.askBeforeErasing("the local cluster's data in " + cluster.folder());
      }
      cluster.delete();
    }
  }

  @CommandLine.Command(
      name = "status",
      description = "Show which processes run. 'quorate status' shows what the nodes can prove.",
      footer = "  quorate cluster status --json")
  public static final class Show extends Action {
    @Override
    public Exit run(Report report) {
      show(new LocalCluster(Home.fromEnvironment(), Action::progress), report);
      return report.ok();
    }
  }
}
