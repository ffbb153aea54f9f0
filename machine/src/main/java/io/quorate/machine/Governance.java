package io.quorate.machine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The admins' statements, each of which takes effect when enough of them have sent it. Each kind is
 * first checked, and gives the writes that it calls for.
 */
record Governance(MeteredState view, Rights rights, long height)
    implements Statement.Admin.Changes<Optional<Runnable>> {
  /**
   * Counts the signer's approval, applies the statement if that is enough, and returns how many are
   * missing.
   */
  long approve(Statement.Admin statement) {
    PublicKey admin = rights.admin();
    // Checked at every approval, so that a late one cannot linger and repeat the change some day.
    Optional<Runnable> change = statement.change(this);
    Proposal fresh = new Proposal(statement, List.of(), height);
    Bytes key = SystemKeys.proposal(fresh.id());
    Leaf pending = view.find(key);
    Proposal proposal = (pending == null ? fresh : Proposal.read(pending)).approvedBy(admin);
    long missing = (long) chain().getThreshold() - proposal.approvers().size();
    if (missing > 0 && change.isPresent()) {
      view.put(proposal.toLeaf());
      return missing;
    }
    if (pending != null) {
      view.delete(key);
    }
    change.ifPresent(Runnable::run);
    return 0;
  }

  /** Takes the signer's approval back, and returns how many are left. */
  long withdraw(Hash id) {
    PublicKey admin = rights.admin();
    Leaf pending = view.find(SystemKeys.proposal(id));
    if (pending == null || !Proposal.read(pending).approvers().contains(admin)) {
      throw new CommandFailure(Code.NOT_APPROVED, "");
    }
    return without(admin, pending);
  }

  @CanIgnoreReturnValue
  private int without(PublicKey admin, Leaf pending) {
    Proposal rest = Proposal.read(pending).without(admin);
    if (rest.approvers().isEmpty()) {
      view.delete(pending.key());
    } else {
      view.put(rest.toLeaf());
    }
    return rest.approvers().size();
  }

  /** The approvals go too, or they would count again if the key came back. */
  private void retire(PublicKey admin) {
    view.delete(SystemKeys.admin(admin));
    for (Leaf pending : view.scan(Range.under(SystemKeys.PROPOSALS), Long.MAX_VALUE)) {
      if (Proposal.read(pending).approvers().contains(admin)) {
        without(admin, pending);
      }
    }
  }

  /**
   * A grant that is there already calls for no write, and nor does an order to begin rules that are
   * in force.
   */
  @Override
  public Optional<Runnable> grant(Statement.Grant grant) {
    Bytes key = SystemKeys.grant(grant.holder(), grant.prefix());
    boolean done =
        Upgrade.of(grant)
            .filter(
                order -> rights.rules() != Rules.V1 && order.rules() <= rights.rules().version())
            .isPresent();
    return done ? Optional.empty() : adding(key);
  }

  @Override
  public Optional<Runnable> revoke(Statement.Revoke revoke) {
    return removing(
        SystemKeys.grant(revoke.holder(), revoke.prefix()), Code.NO_SUCH_GRANT, revoke.prefix());
  }

  @Override
  public Optional<Runnable> grantCall(Statement.GrantCall grant) {
    return adding(SystemKeys.callGrant(grant.holder(), grant.function()));
  }

  @Override
  public Optional<Runnable> revokeCall(Statement.RevokeCall revoke) {
    return removing(
        SystemKeys.callGrant(revoke.holder(), revoke.function()),
        Code.NO_SUCH_CALL_GRANT,
        revoke.function());
  }

  private Optional<Runnable> adding(Bytes key) {
    return view.find(key) != null ? Optional.empty() : Optional.of(() -> mark(key));
  }

  private Optional<Runnable> removing(Bytes key, Code ifAbsent, Object subject) {
    if (view.find(key) == null) {
      throw new CommandFailure(ifAbsent, subject);
    }
    return Optional.of(() -> view.delete(key));
  }

  @Override
  public Optional<Runnable> move(Statement.Move move) {
    return Optional.of(moves().plan(move));
  }

  @Override
  public Optional<Runnable> trustShard(Statement.TrustShard trust) {
    return Optional.of(moves().plan(trust));
  }

  MoveStatements moves() {
    return new MoveStatements(view, chain());
  }

  @Override
  public Optional<Runnable> addValidator(Statement.AddValidator add) {
    Roster roster = roster();
    String earlier = SystemRecords.power(view.find(SystemKeys.validator(add.key()))).getName();
    if (roster.set().keys().contains(add.key())) {
      throw new CommandFailure(
          Code.ALREADY_MEMBER, "a validator with that key: " + roster.nameOf(add.key()));
    } else if (roster.names().containsValue(add.name())) {
      throw new CommandFailure(Code.ALREADY_MEMBER, "a validator named " + add.name());
    } else if (!earlier.isEmpty() && !earlier.equals(add.name())) {
      throw new CommandFailure(Code.KEY_HAS_NAME, earlier);
    } else if (roster.set().members().size() >= rights.rules().mostValidators()) {
      throw new CommandFailure(Code.TOO_MANY_VALIDATORS, "", rights.rules().mostValidators());
    }
    return Optional.of(() -> view.put(Roster.leaf(add.key(), add.name(), add.power())));
  }

  @Override
  public Optional<Runnable> removeValidator(Statement.RemoveValidator remove) {
    PublicKey key = remove.key();
    Roster roster = roster();
    if (!roster.set().keys().contains(key)) {
      throw new CommandFailure(Code.NOT_A_MEMBER, "validator " + key);
    } else if (roster.set().members().size() == 1) {
      throw new CommandFailure(Code.LAST_VALIDATOR, "");
    }
    return Optional.of(() -> view.put(Roster.leaf(key, roster.names().getOrDefault(key, ""), 0)));
  }

  @Override
  public Optional<Runnable> addAdmin(Statement.AddAdmin add) {
    checkAdmin(add.key(), false);
    return Optional.of(() -> mark(SystemKeys.admin(add.key())));
  }

  @Override
  public Optional<Runnable> removeAdmin(Statement.RemoveAdmin remove) {
    checkAdmin(remove.key(), true);
    checkEnough(admins() - 1, chain().getThreshold());
    return Optional.of(
        () -> {
          retire(remove.key());
          if (rights.rules().removedAdminLosesGrants()) {
            grantsOf(remove.key()).forEach(grant -> view.delete(grant.key()));
          }
        });
  }

  @Override
  public Optional<Runnable> rotateAdmin(Statement.RotateAdmin rotate) {
    checkAdmin(rotate.from(), true);
    checkAdmin(rotate.to(), false);
    return Optional.of(() -> rotate(rotate.from(), rotate.to()));
  }

  @Override
  public Optional<Runnable> setThreshold(Statement.SetThreshold change) {
    int threshold = change.approvals();
    checkEnough(admins(), threshold);
    if (threshold == chain().getThreshold()) {
      throw new CommandFailure(Code.ALREADY_MEMBER, "a threshold of " + threshold);
    }
    return Optional.of(
        () ->
            view.put(
                new Leaf(
                    SystemKeys.CHAIN,
                    Bytes.of(chain().toBuilder().setThreshold(threshold).build()))));
  }

  private void rotate(PublicKey from, PublicKey to) {
    retire(from);
    mark(SystemKeys.admin(to));
    for (Leaf grant : grantsOf(from)) {
      Bytes key = grant.key();
      view.delete(key);
      mark(key.slice(0, 1).append(to.bytes()).append(key.slice(1 + PublicKey.SIZE, key.size())));
    }
  }

  private List<Leaf> grantsOf(PublicKey holder) {
    List<Leaf> grants = new ArrayList<>(view.scan(SystemKeys.grants(holder), Long.MAX_VALUE));
    if (rights.rules().hasCallGrants()) {
      grants.addAll(view.scan(SystemKeys.callGrants(holder), Long.MAX_VALUE));
    }
    return grants;
  }

  private void checkAdmin(PublicKey key, boolean expected) {
    if (rights.isAdmin(key) != expected) {
      throw expected
          ? new CommandFailure(Code.NOT_A_MEMBER, "admin " + key)
          : new CommandFailure(Code.ALREADY_MEMBER, "an admin " + key);
    }
  }

  private static void checkEnough(int admins, int threshold) {
    if (admins < threshold) {
      throw new CommandFailure(Code.TOO_FEW_ADMINS, admins, threshold);
    }
  }

  private int admins() {
    return view.scan(Range.under(SystemKeys.ADMINS), Long.MAX_VALUE).size();
  }

  private Roster roster() {
    return Roster.of(view.scan(Range.under(SystemKeys.VALIDATORS), Long.MAX_VALUE));
  }

  /** An earlier command of the block may have changed the threshold. */
  private StateWire.Chain chain() {
    return SystemRecords.chain(view.find(SystemKeys.CHAIN));
  }

  private void mark(Bytes key) {
    if (view.find(key) == null) {
      view.put(new Leaf(key, SystemKeys.PRESENT));
    }
  }
}
