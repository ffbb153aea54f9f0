package io.quorate.cli.node;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.CredentialOptions;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.NodeAction;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.Shell;
import io.quorate.operations.founding.Assembly;
import io.quorate.operations.founding.Founder;
import io.quorate.operations.host.Ports;
import io.quorate.operations.node.NodeSettings;
import io.quorate.operations.recovery.Backup;
import io.quorate.protocol.InputException;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "genesis",
    description = "Found a chain on several machines. Only public files pass between them.",
    subcommands = {GenesisCommand.Member.class, GenesisCommand.Assemble.class},
    footer = {
      "  quorate genesis member acme --host node.acme.example",
      "  quorate genesis assemble *.member.json --threshold 3 --out chain",
      "  quorate node join chain"
    })
public final class GenesisCommand extends Group {
  @CommandLine.Command(
      name = "member",
      description =
          "Make your node's keys and your admin key, and write their public halves to a file for"
              + " the others.",
      footer =
          "  quorate genesis member acme --host node.acme.example --rpc https://rpc.acme.example")
  static final class Member extends NodeAction {

    @Parameters(
        paramLabel = "NAME",
        description = "What listings and verdicts will call your validator.")
    String name = "";

    @Option(
        names = "--host",
        order = 2,
        required = true,
        paramLabel = "HOST",
        description =
            "Where the other nodes dial yours, as HOST:PORT if a router forwards another port.")
    String host = "";

    @Option(
        names = "--rpc",
        order = 3,
        paramLabel = "URL",
        description = "Where the others reach your RPC (default: https://HOST).")
    @Nullable String rpc;

    @Option(
        names = "--base-port",
        order = 4,
        paramLabel = "B",
        description = "Put P2P, RPC, ABCI and metrics on B+56 to B+59 (default: 26600).")
    int basePort = Ports.ENGINE_DEFAULT;

    @Option(
        names = "--out",
        order = 5,
        paramLabel = "FILE",
        description = "The file to write (default: NAME.member.json).")
    @Nullable Path out;

    @Override
    protected Exit run(Report report) {
      Founder founder =
          Founder.create(home(), node(), name, host, new Ports(basePort), rpc, host());
      Path file = out != null ? out : Path.of(name + ".member.json");
      boolean replaces = Files.exists(file);
      founder.write(file);
      if (replaces) {
        report.text("NOTE", "The earlier " + file + " is replaced. Send the others the new one.");
      }
      report.text("VALIDATOR", founder.validator());
      report.text("ADMIN", founder.admin());
      report.text("FILE", file);
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "assemble",
      description = "Make a genesis, and each member's configs, from the members' files.",
      footer = {
        "  quorate genesis assemble *.member.json --judge https://judge.example --threshold 3 --out"
            + " chain",
        "  quorate genesis assemble acme.member.json --from node.backup --out chain"
      })
  static final class Assemble extends Action {
    @Parameters(
        arity = "1..*",
        paramLabel = "FILE",
        description = "What 'quorate genesis member' wrote.")
    List<Path> members = new ArrayList<>();

    @Option(
        names = "--out",
        order = 1,
        required = true,
        paramLabel = "DIR",
        description = "A new folder, for every member to get.")
    @Nullable Path out;

    @Option(
        names = "--judge",
        order = 2,
        paramLabel = "URL",
        description = "Where the monitors report.")
    @Nullable String judge;

    @Option(
        names = "--threshold",
        order = 3,
        paramLabel = "N",
        description = "How many of the members' admins must approve a change (default: 1).")
    @Nullable Integer threshold;

    @Option(names = "--open", order = 4, description = "Let anyone write, even without signing.")
    boolean open;

    @Option(
        names = "--keep",
        order = 5,
        paramLabel = "N",
        description = "Have each node keep the last N heights, or all (the default).")
    String keep = "all";

    @Option(
        names = "--from",
        order = 6,
        paramLabel = "BACKUP",
        description =
            "Take over this backup's state, with its admins and grants, when its chain cannot go"
                + " on.")
    @Nullable Path backup;

    @Option(
        names = "--shards",
        order = 7,
        paramLabel = "K",
        description =
            "Make this many chains serve one tree. The first members in the order given go to shard"
                + " 1, as many to shard 2, and so on.")
    int shards = 1;

    @Override
    protected Exit run(Report report) {
      Assembly assembly = new Assembly(requireNonNull(out), host());
      List<Founder> founders = members.stream().map(Founder::read).toList();
      NodeAddress address = judge == null ? null : NodeAddress.parse(judge);
      if (backup == null) {
        List<Assembly> parts =
            assembly.write(
                founders,
                address,
                NodeSettings.keep(keep),
                open,
                requireNonNullElse(threshold, 1),
                shards);
        if (parts.size() > 1) {
          return show(parts, report);
        }
      } else if (open || threshold != null || shards != 1) {
        throw new InputException(
            "With --from, the backup's state says who may write, so --open, --threshold and"
                + " --shards do not apply.");
      } else {
        assembly.write(founders, address, NodeSettings.keep(keep), new Backup(backup));
      }
      report.text("CHAIN", GenesisFile.trust(assembly.genesis()).chainId());
      report.text("GENESIS", assembly.genesis());
      report.text("DIGEST", assembly.digest());
      report.text(
          "NOTE",
          "Give the folder to every member, who runs: "
              + Shell.line("quorate", List.of("node", "join", out.toString())));
      return report.ok();
    }

    private static Exit show(List<Assembly> shards, Report report) {
      ArrayNode all = report.json().putArray("shards");
      for (Assembly shard : shards) {
        all.addObject()
            .put("folder", shard.folder().toString())
            .put("digest", shard.digest().toString());
        report.line("SHARD", all.size() + " " + shard.folder() + " " + shard.digest());
      }
      report.text("NOTE", "Each member runs 'quorate node join' on the folder of their shard.");
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "join",
      description =
          "As a founder, take the genesis and your configs from the folder that 'quorate genesis"
              + " assemble' made.",
      footer = "  quorate node join chain --ca ca.pem --credential login.txt")
  static final class Join extends NodeAction {
    @Parameters(paramLabel = "FOLDER", description = "That folder.")
    @Nullable Path assembled;

    @Mixin CredentialOptions credentials = new CredentialOptions();

    @Override
    protected Exit run(Report report) {
      Assembly assembly = new Assembly(requireNonNull(assembled), host());
      Path engine = host().engine();
      assembly.join(
          home(),
          home().profileFor(NodeAction.PROFILE, GenesisFile.trust(assembly.genesis())),
          node(),
          credentials::over);
      progress("Compare DIGEST with the other members' before you start.");
      report.text("DIGEST", assembly.digest());
      return showHowToRun(engine, report);
    }
  }
}
