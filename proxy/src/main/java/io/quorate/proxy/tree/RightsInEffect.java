package io.quorate.proxy.tree;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.runtime.Futures;
import java.util.List;
import java.util.Map;

/**
 * Tells whether a shard's state has a change of rights. An admin's other changes are not looked
 * for, and count as made.
 */
public record RightsInEffect(ProvedState state) implements Statement.Admin.Changes<Boolean> {
  /**
   * Returns the other shards that lack a change which was made on the main one alone, or that
   * cannot show that they have it.
   */
  public static List<Integer> missingOn(TreeClient tree, Statement.Admin change) {
    List<Integer> others =
        tree.shards().numbers().stream()
            .filter(shard -> change.isForEveryShard() && shard != tree.main().shard())
            .toList();
    return tree
        .shards()
        .attemptEach(
            others,
            shard -> change.change(new RightsInEffect(tree.shards().get(shard).readLinearizable())))
        .entrySet()
        .stream()
        .filter(answer -> !Futures.result(answer.getValue()).orElse(false))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public Boolean grant(Statement.Grant grant) {
    return Upgrade.of(grant).isPresent() || has(SystemKeys.grant(grant.holder(), grant.prefix()));
  }

  @Override
  public Boolean revoke(Statement.Revoke revoke) {
    return !has(SystemKeys.grant(revoke.holder(), revoke.prefix()));
  }

  @Override
  public Boolean grantCall(Statement.GrantCall grant) {
    return has(SystemKeys.callGrant(grant.holder(), grant.function()));
  }

  @Override
  public Boolean revokeCall(Statement.RevokeCall revoke) {
    return !has(SystemKeys.callGrant(revoke.holder(), revoke.function()));
  }

  @Override
  public Boolean addAdmin(Statement.AddAdmin add) {
    return has(SystemKeys.admin(add.key()));
  }

  @Override
  public Boolean removeAdmin(Statement.RemoveAdmin remove) {
    return !has(SystemKeys.admin(remove.key()));
  }

  @Override
  public Boolean rotateAdmin(Statement.RotateAdmin rotate) {
    return !has(SystemKeys.admin(rotate.from())) && has(SystemKeys.admin(rotate.to()));
  }

  @Override
  public Boolean setThreshold(Statement.SetThreshold threshold) {
    return state.chain().getThreshold() == threshold.approvals();
  }

  @Override
  public Boolean addValidator(Statement.AddValidator add) {
    return true;
  }

  @Override
  public Boolean removeValidator(Statement.RemoveValidator remove) {
    return true;
  }

  @Override
  public Boolean move(Statement.Move move) {
    return true;
  }

  @Override
  public Boolean trustShard(Statement.TrustShard trust) {
    return true;
  }

  private boolean has(Bytes key) {
    return state.leaf(key) != null;
  }
}
