package io.quorate.cli.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.tree.TreeClient;
import java.util.Comparator;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "validators",
    description = "List the validators, or as an admin change them.",
    subcommands = {
      ValidatorsCommand.Show.class,
      ValidatorsCommand.Add.class,
      ValidatorsCommand.Remove.class
    },
    footer = {"  quorate validators", "  quorate validators remove node1"})
public final class ValidatorsCommand extends ReadAction {
  @Override
  protected Exit answer(Report report) {
    return list(this, report);
  }

  private static Exit list(ReadAction action, Report report) {
    try (TreeClient tree = action.open()) {
      ProvedState state = action.state(tree, report);
      Roster roster = state.roster();
      ArrayNode all = report.json().putArray("validators");
      roster.set().members().stream()
          .sorted(Comparator.comparing(member -> roster.nameOf(member.key())))
          .forEach(
              member -> {
                String name = roster.nameOf(member.key());
                all.addObject()
                    .put("name", name)
                    .put("key", member.key().toString())
                    .put("power", member.power());
                report.line("VALIDATOR", name + " " + member.key() + " " + member.power());
                report.raw(Bytes.utf8(name + "\n"));
              });
      report.proof(state.header());
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "list",
      description = "List each validator's name, key and power, with proof.",
      footer = "  quorate validators list --json")
  static final class Show extends ReadAction {
    @Override
    protected Exit answer(Report report) {
      return list(this, report);
    }
  }

  @CommandLine.Command(
      name = "add",
      description =
          "As an admin, make a node a validator. It votes from the second block after the change.",
      footer = "  quorate validators add acme 9f3c...")
  static final class Add extends MembershipAction {
    @Parameters(
        index = "0",
        paramLabel = "NAME",
        description = "What listings and verdicts will call it.")
    String name = "";

    @Parameters(
        index = "1",
        paramLabel = "PUBKEY",
        description = "The key that 'quorate node init' printed after OBSERVER.")
    String validator = "";

    @Option(
        names = "--power",
        order = 1,
        paramLabel = "N",
        description = "Its voting power, a multiple of 10 (default: 10).")
    long power = Statement.AddValidator.USUAL_POWER;

    @Override
    Statement change() {
      return new Statement.AddValidator(PublicKey.parse(validator), name, power);
    }
  }

  @CommandLine.Command(
      name = "remove",
      description = "As an admin, take a validator out. Keep its node running for two more blocks.",
      footer = "  quorate validators remove node1")
  static final class Remove extends MembershipAction {
    @Parameters(paramLabel = "NAME", description = "Its name, or its public key.")
    String name = "";

    @Override
    Statement change() {
      Roster roster = lookUp(ProvedState::roster);
      return new Statement.RemoveValidator(
          roster.set().keys().stream()
              .filter(
                  key -> roster.nameOf(key).equals(name) || key.toString().equalsIgnoreCase(name))
              .findAny()
              .orElseThrow(
                  () ->
                      new InputException(
                          "There is no validator %s. See 'quorate validators'.",
                          Printable.brief(name))));
    }
  }
}
