package io.quorate.cli.cluster;

import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.Shell;
import io.quorate.cli.data.GetCommand;
import io.quorate.cli.data.PutCommand;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.InputException;
import io.quorate.proxy.profile.Home;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "demo",
    description =
        "Start the local cluster, show a verified write, computation and read, and leave it"
            + " running.",
    footer = {"  quorate demo", "  quorate demo --base-port 27000", "  quorate demo --dispute"})
public final class DemoCommand extends Action {
  @Mixin LayoutOptions layout = new LayoutOptions();

  @Option(
      names = "--dispute",
      order = 10,
      description =
          "Instead, show a dishonest quorum convicted and the chain recovered, on a cluster of its"
              + " own.")
  boolean dispute;

  @Override
  protected Exit run(Report report) {
    if (json) {
      throw new InputException(
          "The demo prints text for people to read, so it does not take --json.");
    }
    if (dispute) {
      new DisputeDemo(home(), host()).run(layout.forDispute(this));
      return Exit.DONE;
    }
    Home home = home();
    LocalCluster cluster = cluster();
    cluster.exclusively(() -> cluster.up(layout.resolve(this, true)));
    boolean current = home.offerProfile(LocalCluster.PROFILE);
    List<NodeHome> nodes = cluster.chains().get(0).nodes();
    context()
        .out()
        .printf(
            "%n%d node(s) are up. This client trusts only their genesis file, and checks every"
                + " answer itself.%n",
            cluster.nodes().size());
    boolean shown =
        show(
                "A write. OK means that more than 2/3 of the validators signed its outcome.",
                nodes.get(0),
                "put",
                "demo/n=10")
            && show(
                "A computation. Every node runs it, and the result comes with a proof.",
                nodes.get(1 % nodes.size()),
                "put",
                "demo/f=factorial(demo/n)")
            && show(
                "A read from one node, which need not be honest. PROOF is the signed root that the"
                    + " value hashes to.",
                nodes.get(2 % nodes.size()),
                "get",
                "demo/f");
    context()
        .out()
        .printf(
            """

            The cluster is still running. Try:
              %1$s ls demo
              %1$s run 'sum(demo/n, demo/f)'
              %1$s history demo/n
              %1$s serve
              %1$s demo --dispute
              %1$s --help
            Stop it with:
              %1$s cluster stop
            """,
            (current ? "" : "QUORATE_PROFILE=" + LocalCluster.PROFILE + " ")
                + Shell.line(Shell.quorate(), List.of()));
    return shown ? Exit.DONE : Exit.BROKEN;
  }

  private boolean show(String story, NodeHome node, String command, String argument) {
    List<String> arguments =
        new ArrayList<>(List.of(command, argument, "--node", node.rpc().toString()));
    List<String> profile = List.of("--profile", LocalCluster.PROFILE);
    boolean current = home().currentProfile().equals(LocalCluster.PROFILE);
    arguments.addAll(current ? List.of() : profile);
    context().out().printf("%n%s%n$ %s%n", story, Shell.line(Shell.quorate(), arguments));
    arguments.addAll(current ? profile : List.of());
    if (command.equals("put")) {
      arguments.addAll(List.of("--key", NewChain.ADMIN_KEY));
    }
    Action action = command.equals("put") ? new PutCommand() : new GetCommand();
    action.attach(context());
    return new CommandLine(action).execute(arguments.stream().skip(1).toArray(String[]::new))
        == Exit.DONE.code;
  }
}
