package io.quorate.cli.node;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.quorate.cli.common.Exit;
import io.quorate.cli.common.NodeAction;
import io.quorate.cli.common.Report;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.operations.founding.NewChain;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.recovery.Recovery;
import io.quorate.operations.recovery.VoidList;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.state.Roster;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.profile.VerdictFiles;
import io.quorate.proxy.rpc.NodeAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "recover",
    description = {
      "After a faulty quorum or a fork, make the next chain from your own honest node, which must"
          + " be stopped.",
      "It writes a genesis, a snapshot of the state, the verdict and the list of writes that are"
          + " dropped, and changes no node."
    },
    footer = {
      "  quorate recover --verdict verdict.json --out recovery \\",
      "      --validator node1 --validator north=9f3c... --validator south=41ab...:20"
    })
public final class RecoverCommand extends NodeAction {
  private static final Pattern VALIDATOR =
      Pattern.compile("([^=:]+)(?:=([^:]*))?(?::([0-9]{1,15}))?");

  @Option(
      names = "--verdict",
      order = 2,
      required = true,
      paramLabel = "FILE",
      description = "The verdict on the old chain, from 'quorate judge export'.")
  @Nullable Path verdictFile;

  @Option(
      names = "--validator",
      order = 3,
      required = true,
      split = ",",
      paramLabel = "NAME[=PUBKEY][:POWER]",
      description =
          "A validator of the new chain. A name alone keeps that old validator's key. The power is"
              + " 10 by default.")
  List<String> validators = new ArrayList<>();

  @Option(
      names = "--out",
      order = 4,
      required = true,
      paramLabel = "DIR",
      description = "A new folder for the files.")
  @Nullable Path out;

  @Option(
      names = "--node",
      order = 5,
      split = ",",
      paramLabel = "ADDR",
      description =
          "A node of the old chain, from which to list the void writes (default: your node's"
              + " peers).")
  List<String> oldNodes = new ArrayList<>();

  @Override
  protected Exit run(Report report) {
    NodeHome node = node();
    node.checkStopped(host());
    Roster roster = roster(node.roster(host()));
    VerdictFile file = VerdictFiles.read(requireNonNull(verdictFile));
    Verdict verdict = file.verify(GenesisFile.trust(node.genesis()));
    show(
        Recovery.make(
            requireNonNull(out),
            node,
            file,
            verdict,
            roster,
            oldNodes.isEmpty() ? node.settings().peers() : NodeAddress.parse(oldNodes),
            host()),
        report);
    String kept =
        roster.set().keys().stream()
            .filter(verdict.convicted()::contains)
            .map(roster::nameOf)
            .sorted()
            .collect(joining(", "));
    if (!kept.isEmpty()) {
      progress("The new validators include convicted keys: " + kept + ".");
    }
    report.text(
        "NOTE",
        "Give the folder to every operator, who stops their node and runs: quorate node switch"
            + " --genesis "
            + out.resolve("genesis.json"));
    return report.ok();
  }

  public static void show(Recovery recovery, Report report) {
    VoidList voided = recovery.voided();
    report.text("CHAIN", recovery.chainId());
    report.number("HEIGHT", recovery.succession().height());
    report.text("ROOT", recovery.succession().root());
    report.text("GENESIS", recovery.genesis());
    report.json().put("snapshot", NodeHome.snapshotBeside(recovery.genesis()).toString());
    report
        .json()
        .putObject("void")
        .put("count", voided.count())
        .put("through", voided.through())
        .put("file", voided.file().toString())
        .putArray("first")
        .addAll(voided.first());
    voided
        .first()
        .forEach(
            write ->
                report.line(
                    "VOID",
                    write.path("height")
                        + " "
                        + write.path("id").asText("plain-text")
                        + " "
                        + Printable.brief(write.path("command").asText())));
    report.line(
        "VOIDED",
        voided.through() == recovery.succession().height()
            ? "No node showed the old chain's later blocks. Every write in them is void, but none"
                + " is listed."
            : voided.count()
                + " write(s) up to the old chain's block "
                + voided.through()
                + ", all in "
                + voided.file());
  }

  private Roster roster(Roster old) {
    List<ValidatorSet.Member> members = new ArrayList<>();
    Map<PublicKey, String> names = new HashMap<>();
    for (String given : validators) {
      Matcher parts = VALIDATOR.matcher(given.strip());
      if (!parts.matches()) {
        throw new InputException(
            "A validator is NAME, NAME=PUBKEY or NAME=PUBKEY:POWER, not %s.",
            Printable.brief(given));
      }
      String name = parts.group(1);
      PublicKey key =
          parts.group(2) != null
              ? PublicKey.parse(parts.group(2))
              : old.set().keys().stream()
                  .filter(known -> old.nameOf(known).equals(name))
                  .findAny()
                  .orElseThrow(
                      () ->
                          new InputException(
                              "The old chain has no validator %s. Give its key, as NAME=PUBKEY.",
                              Printable.brief(name)));
      members.add(
          new ValidatorSet.Member(
              key, parts.group(3) == null ? NewChain.POWER : Long.parseLong(parts.group(3))));
      names.put(key, name);
    }
    return new Roster(new ValidatorSet(members), names);
  }
}
