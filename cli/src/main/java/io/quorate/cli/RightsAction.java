package io.quorate.cli;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.tx.Statement;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** An admin's change to who may write where. */
abstract class RightsAction extends StatementAction {
  @Parameters(
      index = "0",
      paramLabel = "PUBKEY",
      description = "The writer's public key, as 'quorate keys list' prints it.")
  String holder = "";

  @Parameters(
      index = "1",
      paramLabel = "PREFIX",
      description = "A key, which stands for all beneath it too. / is the whole tree.")
  String prefix = "";

  @Override
  Optional<String> show(Statement statement, Bytes yielded, Report report) {
    long missing = Long.parseLong(yielded.text());
    report.json().put("approvalsMissing", missing);
    report.line(
        "INFO",
        missing == 0
            ? statement
            : "Approved. It takes effect when "
                + missing
                + " more admin(s) have sent the same command.");
    return Optional.empty();
  }

  @CommandLine.Command(
      name = "grant",
      description = "As an admin, let a key write at and beneath a prefix.",
      footer = "  quorate grant \"$(quorate keys list alice --raw)\" teams/alice")
  static final class Grant extends RightsAction {
    @Override
    Statement statement() {
      return new Statement.Grant(PublicKey.parse(holder), KeyPath.parse(prefix));
    }
  }

  @CommandLine.Command(
      name = "revoke",
      description = "As an admin, take back the grant on exactly this prefix.",
      footer = "  quorate revoke \"$(quorate keys list alice --raw)\" teams/alice")
  static final class Revoke extends RightsAction {
    @Override
    Statement statement() {
      return new Statement.Revoke(PublicKey.parse(holder), KeyPath.parse(prefix));
    }
  }
}
