package io.quorate.cli.node;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.CredentialOptions;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.NodeAction;
import io.quorate.cli.common.Report;
import io.quorate.node.Checkpoint;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.node.NodeSettings;
import io.quorate.operations.recovery.Backup;
import io.quorate.operations.recovery.Restoration;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.store.Inspection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that looks after a node's data. */
abstract class NodeDataAction extends NodeAction {

  @CommandLine.Command(
      name = "backup",
      description =
          "Check a node's store, and save its blocks, store and configs in one file. It may be"
              + " running. Its validator's key is left out.",
      footer = "  quorate node backup node.backup")
  static final class Save extends NodeDataAction {
    @Parameters(paramLabel = "FILE", description = "A new file, which only you can read.")
    @Nullable Path file;

    @Override
    protected Exit run(Report report) {
      var unused = node().settings();
      report.number("HEIGHT", new Backup(requireNonNull(file)).write(node()));
      report.text("FILE", file);
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "restore",
      description = {
        "Check a backup, and put it into a stopped node's folder or a new one.",
        "The node keeps its validator's key only if the folder still has the record of what that"
            + " key has signed. Otherwise it gets a new key, so it can never sign twice."
      },
      footer = "  quorate node restore node.backup")
  static final class Restore extends NodeDataAction {
    @Parameters(paramLabel = "FILE", description = "What 'quorate node backup' wrote.")
    @Nullable Path file;

    @Override
    protected Exit run(Report report) {
      Path engine = host().engine();
      Restoration done = Restoration.run(new Backup(requireNonNull(file)), node(), host());
      report.number("HEIGHT", done.height());
      done.aside().ifPresent(folder -> report.text("RETIRED", folder));
      report.json().put("newKey", done.newKey());
      progress(
          "The node will fetch the blocks after "
              + done.height()
              + " from its peers. If they have pruned those, use 'quorate node reset --sync'.");
      if (!Files.exists(home().profile(home().currentProfile()))) {
        progress(
            "For a profile, run: quorate trust --genesis "
                + node().genesis()
                + " --node "
                + node().rpc());
      }
      if (done.newKey()) {
        report.text(
            "NOTE",
            "The node has a new key, as nothing here says what the old one has signed. Start it."
                + " Once it has caught up, admins can remove the old validator and add this one.");
      }
      return showHowToRun(engine, report);
    }
  }

  @CommandLine.Command(
      name = "check",
      description =
          "Check that every height in a node's store still matches its hashes. It may be running.",
      footer = "  quorate node check")
  static final class Check extends NodeDataAction {
    @Override
    protected Exit run(Report report) {
      NodeHome node = node();
      var unused = node.settings();
      new Checkpoint(node.store())
          .lend(
              data -> {
                Inspection found =
                    Backup.inspect(data.resolve(node.store().getFileName()), node.genesis());
                report.number("EARLIEST", found.earliest());
                report.number("HEIGHT", found.height());
                report.text("ROOT", found.root());
                report.number("LEAVES", found.leaves());
              });
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "set",
      description =
          "Change a node's config/quorate.json. A running node follows within seconds, but --keep"
              + " needs a restart.",
      footer =
          "  quorate node set --add-peer https://node.echo.example --ca ca.pem --credential"
              + " login.txt")
  static final class Amend extends NodeDataAction {
    @Option(
        names = "--add-peer",
        order = 2,
        paramLabel = "ADDR",
        split = ",",
        description = "Ask this node's RPC too, for reads and for the monitor.")
    List<String> added = new ArrayList<>();

    @Option(
        names = "--drop-peer",
        order = 3,
        paramLabel = "ADDR",
        split = ",",
        description = "Have it ask this one no more.")
    List<String> dropped = new ArrayList<>();

    @Option(
        names = "--judge",
        order = 4,
        paramLabel = "URL",
        description = "Where the monitor reports.")
    @Nullable String judge;

    @Option(
        names = "--keep",
        order = 5,
        paramLabel = "N",
        description = "Keep the last N heights, or all.")
    @Nullable String keep;

    @Mixin CredentialOptions credentials = new CredentialOptions();

    @Override
    protected Exit run(Report report) {
      NodeSettings old = node().settings();
      Set<NodeAddress> peers = new LinkedHashSet<>(old.peers());
      for (String peer : dropped) {
        if (!peers.remove(NodeAddress.parse(peer.strip()))) {
          throw new InputException(
              "%s is not among the peers, which are: %s", Printable.brief(peer), old.peers());
        }
      }
      peers.addAll(NodeAddress.parse(added));
      NodeAddress named = judge == null ? null : NodeAddress.parse(judge);
      NodeAddress reportTo = named == null ? old.judge() : named;
      new NodeSettings(
              old.ports(),
              List.copyOf(peers),
              reportTo,
              keep == null ? old.keep() : NodeSettings.keep(keep),
              credentials.over(
                  old.credentials(),
                  NodeSettings.contacts(List.copyOf(peers), reportTo, node().genesis())))
          .write(node().settingsFile());
      if (named != null) {
        home()
            .profilesOf(GenesisFile.trust(node().genesis()))
            .forEach(
                name -> Profile.update(home().profile(name), profile -> profile.judgedBy(named)));
      }
      if (credentials.isGiven()) {
        progress(
            "Only the node has these credentials. If your own client is to use them too, give"
                + " 'quorate trust' the same --ca and --credential.");
      }
      ArrayNode all = report.json().putArray("peers");
      peers.forEach(
          peer -> {
            all.add(peer.toString());
            report.line("PEER", peer);
          });
      return report.ok();
    }
  }
}
