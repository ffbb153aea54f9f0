package io.quorate.machine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import java.util.Optional;

/** The admins' statements, each of which takes effect when enough of them have sent it. */
record Governance(View view, Rights rights, long height) {
  /**
   * Counts the signer's approval, applies the statement if that is enough, and returns how many are
   * missing.
   */
  long approve(Statement.Admin statement) {
    PublicKey admin = rights.admin();
    // Checked at every approval, so that a late one cannot linger and repeat the change some day.
    Optional<Runnable> change = plan(statement);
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
   * Returns the writes that the statement calls for, or nothing for a grant that is there already.
   */
  private Optional<Runnable> plan(Statement.Admin statement) {
    if (statement instanceof Statement.Grant grant) {
      Bytes key = SystemKeys.grant(grant.holder(), grant.prefix());
      return view.find(key) != null ? Optional.empty() : Optional.of(() -> mark(key));
    }
    if (statement instanceof Statement.Revoke revoke) {
      Bytes key = SystemKeys.grant(revoke.holder(), revoke.prefix());
      if (view.find(key) == null) {
        throw new CommandFailure(Code.NO_SUCH_GRANT, revoke.prefix());
      }
      return Optional.of(() -> view.delete(key));
    }
    if (statement instanceof Statement.AddValidator add) {
      return Optional.of(addValidator(add));
    }
    if (statement instanceof Statement.RemoveValidator remove) {
      return Optional.of(removeValidator(remove.key()));
    }
    if (statement instanceof Statement.Move move) {
      return Optional.of(departures().plan(move));
    }
    if (statement instanceof Statement.TrustShard trust) {
      return Optional.of(departures().plan(trust));
    }
    return Optional.of(changeAdmins(statement));
  }

  Departures departures() {
    return new Departures(view, chain());
  }

  private Runnable addValidator(Statement.AddValidator add) {
    Roster roster = roster();
    String earlier = SystemRecords.power(view.find(SystemKeys.validator(add.key()))).getName();
    if (roster.set().keys().contains(add.key())) {
      throw new CommandFailure(
          Code.ALREADY_MEMBER, "a validator with that key: " + roster.nameOf(add.key()));
    } else if (roster.names().containsValue(add.name())) {
      throw new CommandFailure(Code.ALREADY_MEMBER, "a validator named " + add.name());
    } else if (!earlier.isEmpty() && !earlier.equals(add.name())) {
      throw new CommandFailure(Code.KEY_HAS_NAME, earlier);
    } else if (roster.set().members().size() == Limits.VALIDATORS) {
      throw new CommandFailure(Code.TOO_MANY_VALIDATORS, "", Limits.VALIDATORS);
    }
    return () -> view.put(Roster.leaf(add.key(), add.name(), add.power()));
  }

  private Runnable removeValidator(PublicKey key) {
    Roster roster = roster();
    if (!roster.set().keys().contains(key)) {
      throw new CommandFailure(Code.NOT_A_MEMBER, "validator " + key);
    } else if (roster.set().members().size() == 1) {
      throw new CommandFailure(Code.LAST_VALIDATOR, "");
    }
    return () -> view.put(Roster.leaf(key, roster.names().getOrDefault(key, ""), 0));
  }

  private Runnable changeAdmins(Statement.Admin statement) {
    if (statement instanceof Statement.AddAdmin add) {
      checkAdmin(add.key(), false);
      return () -> mark(SystemKeys.admin(add.key()));
    }
    if (statement instanceof Statement.RemoveAdmin remove) {
      checkAdmin(remove.key(), true);
      checkEnough(admins() - 1, chain().getThreshold());
      return () -> retire(remove.key());
    }
    if (statement instanceof Statement.RotateAdmin rotate) {
      checkAdmin(rotate.from(), true);
      checkAdmin(rotate.to(), false);
      return () -> rotate(rotate.from(), rotate.to());
    }
    int threshold = ((Statement.SetThreshold) statement).approvals();
    checkEnough(admins(), threshold);
    if (threshold == chain().getThreshold()) {
      throw new CommandFailure(Code.ALREADY_MEMBER, "a threshold of " + threshold);
    }
    return () ->
        view.put(
            new Leaf(
                SystemKeys.CHAIN, Bytes.of(chain().toBuilder().setThreshold(threshold).build())));
  }

  private void rotate(PublicKey from, PublicKey to) {
    retire(from);
    mark(SystemKeys.admin(to));
    Range grants = SystemKeys.grants(from);
    for (Leaf grant : view.scan(grants, Long.MAX_VALUE)) {
      view.delete(grant.key());
      mark(
          SystemKeys.grants(to)
              .from()
              .append(grant.key().slice(grants.from().size(), grant.key().size())));
    }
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
