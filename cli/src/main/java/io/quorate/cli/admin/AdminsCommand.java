package io.quorate.cli.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.AdminAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Group;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.tree.TreeClient;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "admins",
    description = "List and change the admins, and approve each other's changes.",
    subcommands = {
      AdminsCommand.Show.class,
      AdminsCommand.Add.class,
      AdminsCommand.Remove.class,
      AdminsCommand.Rotate.class,
      AdminsCommand.Threshold.class,
      AdminsCommand.Pending.class,
      AdminsCommand.Approve.class,
      AdminsCommand.Withdraw.class
    },
    footer = {"  quorate admins list", "  quorate admins pending"})
public final class AdminsCommand extends Group {
  @CommandLine.Command(
      name = "list",
      description = "List the admins' keys and the threshold, with proof.",
      footer = "  quorate admins list")
  static final class Show extends ReadAction {
    @Override
    protected Exit answer(Report report) {
      try (TreeClient tree = open()) {
        ProvedState state = state(tree, report);
        ArrayNode all = report.json().putArray("admins");
        for (PublicKey admin : state.admins()) {
          all.add(admin.toString());
          report.line("ADMIN", admin);
          report.raw(Bytes.utf8(admin + "\n"));
        }
        report.number("THRESHOLD", state.chain().getThreshold());
        report.proof(state.header());
        return report.ok();
      }
    }
  }

  @CommandLine.Command(
      name = "pending",
      description =
          "List the changes that wait for approval, validators' and grants too, with proof.",
      footer = "  quorate admins pending")
  static final class Pending extends ReadAction {
    @Override
    protected Exit answer(Report report) {
      try (TreeClient tree = open()) {
        Collection<ProvedState> states = everyShard(tree, report);
        ArrayNode all = report.json().putArray("pending");
        Set<Proposal> shown = new HashSet<>();
        for (ProvedState state : states) {
          for (Proposal proposal : state.proposals()) {
            // One that has the same approvers on several shards is listed once.
            if (shown.add(new Proposal(proposal.statement(), proposal.approvers(), 0))) {
              show(proposal, state, all.addObject(), report);
            }
          }
        }
        report.number("THRESHOLD", states.iterator().next().chain().getThreshold());
        report.proof(states);
        return report.ok();
      }
    }

    private static void show(Proposal proposal, ProvedState state, ObjectNode json, Report report) {
      String change = Upgrade.describe(proposal.statement());
      ArrayNode approvers =
          json.put("id", proposal.id().toString())
              .put("change", change)
              .put("since", proposal.height())
              .putArray("approvers");
      report.line("PENDING", RulesCommand.pending(proposal, state));
      for (PublicKey admin : proposal.approvers()) {
        approvers.add(admin.toString());
        report.line("  APPROVER", admin);
      }
      report.raw(Bytes.utf8(proposal.id() + "\n"));
    }
  }

  abstract static class OfKey extends AdminAction {
    @Parameters(
        index = "0",
        paramLabel = "PUBKEY",
        description = "The admin's public key, as 'quorate keys list' prints it.")
    String admin = "";
  }

  @CommandLine.Command(
      name = "add",
      description = "Make a key an admin.",
      footer = "  quorate admins add \"$(quorate keys list alice --raw)\"")
  static final class Add extends OfKey {
    @Override
    protected Statement statement() {
      return new Statement.AddAdmin(PublicKey.parse(admin));
    }
  }

  @CommandLine.Command(
      name = "remove",
      description = "Remove an admin, and take back all of its grants.",
      footer = "  quorate admins remove 9f3c...")
  static final class Remove extends OfKey {
    @Override
    protected Statement statement() {
      return new Statement.RemoveAdmin(PublicKey.parse(admin));
    }

    @Override
    protected Optional<String> unfinished(Statement statement, ProvedWrite written) {
      return super.unfinished(statement, written).or(this::grantsLeft);
    }

    /** Rules 1 leave them. */
    private Optional<String> grantsLeft() {
      PublicKey removed = PublicKey.parse(admin);
      List<String> left =
          lookUpEverywhere(ProvedState::grants).stream()
              .filter(grant -> grant.holder().equals(removed))
              .map(grant -> "quorate " + new Statement.Revoke(removed, grant.prefix()))
              .distinct()
              .toList();
      return left.isEmpty()
          ? Optional.empty()
          : Optional.of(
              "The key is no admin any more, but under rules 1 it keeps its grants. To take them"
                  + " back, run: "
                  + String.join("; ", left));
    }
  }

  @CommandLine.Command(
      name = "rotate",
      description = "Give an admin's place and grants to a new key, in one step.",
      footer =
          "  quorate admins rotate \"$(quorate keys list admin --raw)\" \"$(quorate keys new admin2"
              + " --raw)\"")
  static final class Rotate extends OfKey {
    @Parameters(index = "1", paramLabel = "NEW", description = "The new public key.")
    String successor = "";

    @Override
    protected Statement statement() {
      return new Statement.RotateAdmin(PublicKey.parse(admin), PublicKey.parse(successor));
    }

    @Override
    protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
      progress(
          "Once it has taken effect, the new key's owner makes it their profile's with: quorate"
              + " trust --key NAME");
      return super.show(statement, yielded, report);
    }
  }

  @CommandLine.Command(
      name = "threshold",
      description = "Set how many admins must approve a change.",
      footer = "  quorate admins threshold 3")
  static final class Threshold extends AdminAction {
    @Parameters(paramLabel = "N", description = "From 1 to the number of admins.")
    int approvals;

    @Override
    protected Statement statement() {
      return new Statement.SetThreshold(approvals);
    }
  }

  @CommandLine.Command(
      name = "approve",
      description = "Approve a pending change.",
      footer = "  quorate admins approve 5d41...")
  static final class Approve extends MembershipAction {
    @Parameters(paramLabel = "ID", description = "As 'quorate admins pending' prints it.")
    String id = "";

    @Override
    Statement change() {
      Hash wanted = changeId(id);
      return lookUpEverywhere(ProvedState::proposals).stream()
          .filter(proposal -> proposal.id().equals(wanted))
          .findAny()
          .orElseThrow(
              () ->
                  new InputException(
                      "No such change is pending. It may have taken effect: see 'quorate admins"
                          + " pending'."))
          .statement();
    }
  }

  @CommandLine.Command(
      name = "withdraw",
      description = "Take your approval of a pending change back.",
      footer = "  quorate admins withdraw 5d41...")
  static final class Withdraw extends AdminAction {
    @Parameters(paramLabel = "ID", description = "As 'quorate admins pending' prints it.")
    String id = "";

    @Override
    protected Statement statement() {
      return new Statement.Withdraw(changeId(id));
    }

    @Override
    protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
      report.text(
          "INFO", "Withdrawn. " + Long.parseLong(yielded.text()) + " approval(s) are left.");
      return Optional.empty();
    }
  }

  private static Hash changeId(String text) {
    try {
      return Hash.parse(text);
    } catch (InputException e) {
      throw new InputException(
          "%s is not the id of a change. That has 64 hex digits, and 'quorate admins pending' shows"
              + " it after PENDING.",
          Printable.brief(text));
    }
  }
}
