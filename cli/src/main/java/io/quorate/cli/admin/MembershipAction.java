package io.quorate.cli.admin;

import io.quorate.cli.common.AdminAction;
import io.quorate.operations.cluster.ValidatorLiveness;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.tree.TreeClient;
import picocli.CommandLine.Option;

/**
 * An admin's statement that may change the validators. One that would halt the chain cannot be
 * undone, so it needs --force.
 */
abstract class MembershipAction extends AdminAction {
  @Option(
      names = "--force",
      order = 2,
      description = "Change the validators even though the chain may then halt.")
  boolean force;

  abstract Statement change();

  @Override
  protected final Statement statement() {
    Statement change = change();
    if (!force && change instanceof Statement.AddValidator add) {
      try (TreeClient tree = open()) {
        ValidatorLiveness.checkDispensable(tree.main(), add);
      }
    } else if (!force && change instanceof Statement.RemoveValidator remove) {
      try (TreeClient tree = open()) {
        ValidatorLiveness.checkRestSuffice(tree.main(), remove.key());
      }
    }
    return change;
  }
}
