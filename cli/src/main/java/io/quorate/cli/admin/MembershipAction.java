package io.quorate.cli.admin;

import io.quorate.cli.common.AdminAction;
import io.quorate.operations.cluster.ValidatorLiveness;
import io.quorate.protocol.InputException;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ChainClient;
import picocli.CommandLine.Option;

/**
 * An admin's statement that may change the validators. One that would halt the chain cannot be
 * undone, so it needs --force.
 */
public abstract class MembershipAction extends AdminAction {
  @Option(
      names = "--force",
      order = 2,
      description = "Change the validators even though the chain may then halt.")
  public boolean force;

  public abstract Statement change();

  @Override
  public final Statement statement() {
    Statement change = change();
    if (!force
        && change instanceof Statement.AddValidator add
        && 2 * add.power() >= lookUp(state -> state.roster().set().power())) {
      throw new InputException(
          "With a third of the power or more, %s is needed for every block: if its key is wrong or"
              + " its node is down, the chain halts, and no admin can undo that. Check that it runs"
              + " and has caught up, then add --force.",
          add.name());
    }
    if (!force && change instanceof Statement.RemoveValidator remove) {
      try (ChainClient chain = connect()) {
        ValidatorLiveness.checkRestSuffice(chain, remove.key());
      }
    }
    return change;
  }
}
