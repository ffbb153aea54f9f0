package io.quorate.cli.admin;

import static java.util.Objects.requireNonNull;

import io.quorate.cli.common.AdminAction;
import io.quorate.protocol.InputException;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.tree.TreeClient;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** An admin's change to who may write where, or call what. */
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
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "A key, which stands for all beneath it too. / is the whole tree.")
  @Nullable String prefix;

  @Option(
      names = "--call",
      order = 1,
      paramLabel = "NAME",
      description =
          "In place of a prefix: the right to call this function, for a key that needs no other.")
  @Nullable String function;

  abstract Statement ofPrefix(PublicKey key, KeyPath path);

  abstract Statement ofCall(PublicKey key, String name);

  @Override
  protected final Statement statement() {
    if ((prefix == null) == (function == null)) {
      throw new InputException("Give either a PREFIX or --call NAME.");
    }
    PublicKey key = PublicKey.parse(holder);
    return function != null
        ? ofCall(key, function)
        : ofPrefix(key, KeyPath.parse(requireNonNull(prefix)));
  }

  @CommandLine.Command(
      name = "grant",
      description =
          "As an admin, let a key or a function's code write at and beneath a prefix, or let a key"
              + " call a function.",
      footer = {
        "  quorate grant \"$(quorate keys list alice --raw)\" teams/alice",
        "  quorate grant \"$(quorate keys list bob --raw)\" --call transfer"
      })
  public static final class Grant extends RightsAction {
    @Override
    Statement ofPrefix(PublicKey key, KeyPath path) {
      return new Statement.Grant(key, path);
    }

    @Override
    Statement ofCall(PublicKey key, String name) {
      try (TreeClient tree = open()) {
        if (tree.main().readSettled().function(name).isEmpty()) {
          progress(
              "No function is named "
                  + name
                  + " now. The grant is for whatever is deployed under that name.");
        }
      }
      return new Statement.GrantCall(key, name);
    }
  }

  @CommandLine.Command(
      name = "revoke",
      description =
          "As an admin, take back the grant on exactly this prefix, or the grant to call a"
              + " function.",
      footer = "  quorate revoke \"$(quorate keys list alice --raw)\" teams/alice")
  public static final class Revoke extends RightsAction {
    @Override
    Statement ofPrefix(PublicKey key, KeyPath path) {
      return new Statement.Revoke(key, path);
    }

    @Override
    Statement ofCall(PublicKey key, String name) {
      return new Statement.RevokeCall(key, name);
    }
  }
}
