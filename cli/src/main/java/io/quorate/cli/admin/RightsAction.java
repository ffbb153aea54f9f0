package io.quorate.cli.admin;

import io.quorate.cli.common.AdminAction;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Statement;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** An admin's change to who may write where. */
public abstract class RightsAction extends AdminAction {
  @Parameters(
      index = "0",
      paramLabel = "PUBKEY",
      description =
          "The writer's public key, as 'quorate keys list' prints it, or the hash of a function's"
              + " code.")
  String holder = "";

  @Parameters(
      index = "1",
      paramLabel = "PREFIX",
      description = "A key, which stands for all beneath it too. / is the whole tree.")
  String prefix = "";

  @CommandLine.Command(
      name = "grant",
      description = "As an admin, let a key or a function's code write at and beneath a prefix.",
      footer = "  quorate grant \"$(quorate keys list alice --raw)\" teams/alice")
  public static final class Grant extends RightsAction {
    @Override
    protected Statement statement() {
      return new Statement.Grant(PublicKey.parse(holder), KeyPath.parse(prefix));
    }
  }

  @CommandLine.Command(
      name = "revoke",
      description = "As an admin, take back the grant on exactly this prefix.",
      footer = "  quorate revoke \"$(quorate keys list alice --raw)\" teams/alice")
  public static final class Revoke extends RightsAction {
    @Override
    protected Statement statement() {
      return new Statement.Revoke(PublicKey.parse(holder), KeyPath.parse(prefix));
    }
  }
}
