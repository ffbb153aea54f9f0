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
  abstract static class Change extends Action {

    abstract void change(LocalCluster cluster);

    @Override
    protected Exit run(Report report) {
      LocalCluster cluster = cluster();
      boolean existed = cluster.exists();
      cluster.exclusively(() -> change(cluster));
      if (cluster.exists()) {
        show(cluster, report);
      } else if (!existed) {
        report.text(
            "NOTE",
            "There is no local cluster in "
                + home().folder()
                + ". If yours is elsewhere, set QUORATE_HOME.");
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
      Optional<Long> app = cluster.host().processOf(node.app());
      Optional<Long> engine = cluster.host().processOf(node.engine());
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
    Optional<Long> judge = cluster.host().processOf(cluster.judge().daemon());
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
              Optional<Long> pid = cluster.host().processOf(directory.home().daemon());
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
  static final class Repair extends Action {
    @Override
    protected Exit run(Report report) {
      LocalCluster cluster = cluster();
      cluster.exclusively(
          () -> {
            ClusterRepair.Done done = ClusterRepair.run(cluster);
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
  static final class AddNode extends Change {
    @Option(
        names = "--shard",
        order = 1,
        paramLabel = "N",
        description = "Add it to this shard (default: 1).")
    int shard = 1;

    @Override
    void change(LocalCluster cluster) {
      List<LocalCluster> chains = cluster.chains();
      if (shard < 1 || shard > chains.size()) {
        throw new InputException(
            "The cluster has %d chain(s), and no shard %d.", chains.size(), shard);
      }
      new ClusterMembers(chains.get(shard - 1)).add();
    }
  }

  @CommandLine.Command(
      name = "remove-node",
      description = "Take a node out of the validators, stop it, and erase it.",
      footer = "  quorate cluster remove-node node1")
  static final class RemoveNode extends Change {
    @Parameters(paramLabel = "NODE", description = "Such as node1.")
    String name = "";

    @Option(
        names = "--force",
        order = 1,
        description = "Take it out even though the chain may then halt.")
    boolean force;

    @Mixin Confirmation confirmation = new Confirmation();

    @Override
    void change(LocalCluster cluster) {
      cluster
          .parts(List.of(name))
          .nodes()
          .forEach(
              node ->
                  confirmation.askBeforeErasing(
                      "the keys and data in " + node.folder(), context()));
      new ClusterMembers(
              cluster.parts(List.of(name)).nodes().stream()
                  .map(cluster::chainOf)
                  .findAny()
                  .orElse(cluster))
          .remove(name, force);
    }
  }

  @CommandLine.Command(
      name = "init",
      description = "Make a new chain's nodes and the profile 'local', without starting them.",
      footer = "  quorate cluster init --nodes 4 --open")
  static final class Init extends Change {
    @Mixin LayoutOptions layout = new LayoutOptions();

    @Override
    void change(LocalCluster cluster) {
      cluster.init(layout.resolve(this, false));
    }
  }

  @CommandLine.Command(
      name = "start",
      description = "Start the nodes that are not running, and return when they are ready.",
      footer = {"  quorate cluster start", "  quorate cluster start node2"})
  static final class Start extends Change {
    @Parameters(paramLabel = "NODE", description = "Only these nodes, 'judge' or 'directory'.")
    List<String> names = new ArrayList<>();

    @Override
    void change(LocalCluster cluster) {
      cluster.start(cluster.parts(names));
    }
  }

  @CommandLine.Command(
      name = "up",
      description = "Make the cluster if there is none, and start it.",
      footer = "  quorate cluster up --nodes 1")
  static final class Up extends Change {
    @Mixin LayoutOptions layout = new LayoutOptions();

    @Override
    void change(LocalCluster cluster) {
      cluster.up(layout.resolve(this, false));
    }
  }

  @CommandLine.Command(
      name = "stop",
      description = "Stop the nodes, and return when they are gone. Their data stays.",
      footer = {"  quorate cluster stop", "  quorate cluster stop node2"})
  static final class Stop extends Change {
    @Parameters(paramLabel = "NODE", description = "Only these nodes, 'judge' or 'directory'.")
    List<String> names = new ArrayList<>();

    @Override
    void change(LocalCluster cluster) {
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
  static final class Reset extends Change {
    @Mixin LayoutOptions layout = new LayoutOptions();

    @Mixin Confirmation confirmation = new Confirmation();

    @Override
    void change(LocalCluster cluster) {
      Layout wanted = layout.resolve(this, false);
      if (cluster.exists()) {
        confirmation.askBeforeErasing("the local cluster's data in " + cluster.folder(), context());
      }
      cluster.reset(wanted);
      cluster.start(cluster.all());
    }
  }

  @CommandLine.Command(
      name = "delete",
      description = "Stop the cluster, and erase its data and its profile. Your keys stay.",
      footer = "  quorate cluster delete")
  static final class Delete extends Change {
    @Mixin Confirmation confirmation = new Confirmation();

    @Override
    void change(LocalCluster cluster) {
      if (cluster.exists()) {
        confirmation.askBeforeErasing("the local cluster's data in " + cluster.folder(), context());
      }
      cluster.delete();
    }
  }

  @CommandLine.Command(
      name = "status",
      description = "Show which processes run. 'quorate status' shows what the nodes can prove.",
      footer = "  quorate cluster status --json")
  static final class Show extends Action {
    @Override
    protected Exit run(Report report) {
      show(cluster(), report);
      return report.ok();
    }
  }
}
