package io.quorate.protocol.tx;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.CommandText;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.protocol.wire.TxWire;
import java.util.List;
import java.util.Optional;

/** One step of a command. Each yields a value, which may be empty. */
public sealed interface Statement
    permits Statement.Put,
        Statement.Delete,
        Statement.Run,
        Statement.RunOn,
        Statement.Home,
        Statement.Deploy,
        Statement.RemoveFunction,
        Statement.Admin,
        Statement.Withdraw,
        UploadStatement,
        JobStatement {
  /**
   * Something to do for each kind of statement. A new kind does not compile until every one answers
   * for it.
   */
  interface Visitor<T> {
    T put(Put put);

    T delete(Delete delete);

    T run(Run run);

    T runOn(RunOn run);

    T home(Home home);

    T deploy(Deploy deploy);

    T removeFunction(RemoveFunction remove);

    T admin(Admin statement);

    T withdraw(Withdraw withdraw);

    T uploadPart(UploadStatement.Part part);

    T deployUploaded(UploadStatement.Finish finish);

    T submitJob(JobStatement.Submit submit);

    T cancelJob(JobStatement.Cancel cancel);

    T voteOnJob(JobStatement.Vote vote);
  }

  <T> T accept(Visitor<T> visitor);

  TxWire.Statement encode();

  /** Returns the expression that it evaluates, if it has one. */
  default Optional<Expression> computation() {
    return Optional.empty();
  }

  /** Returns the key that it changes, with how much of it, if it changes one. */
  default Optional<KeyAccess> target() {
    return Optional.empty();
  }

  /** Returns the name that it deploys, with the code, if it deploys one. */
  default Optional<Outcome.Called> deployment() {
    return Optional.empty();
  }

  /** Returns the first rules that have it. */
  default Rules rules() {
    return Rules.V1;
  }

  /** Whether every shard keeps a copy of what it changes. */
  default boolean isForEveryShard() {
    return false;
  }

  /** Returns the value to show for the statement, given what it yielded. */
  default Bytes shown(Bytes yielded) {
    return yielded;
  }

  /** Yields the new value, unless that is a literal: the caller has it already. */
  record Put(KeyPath key, Expression value) implements Statement {
    public Put {
      if (key.isRoot()) {
        throw new InputException(
            "The root of the tree cannot have a value. Name a key beneath it.");
      }
    }

    @Override
    public String toString() {
      return key.word() + "=" + value;
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.put(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setPut(
              TxWire.Put.newBuilder().setKey(key.toString()).setValue(CommandCodec.encode(value)))
          .build();
    }

    @Override
    public Optional<Expression> computation() {
      return Optional.of(value);
    }

    @Override
    public Optional<KeyAccess> target() {
      return Optional.of(KeyAccess.value(key));
    }

    @Override
    public Bytes shown(Bytes yielded) {
      return value instanceof Expression.Literal literal ? literal.value() : yielded;
    }
  }

  /** Yields how many values it removed. */
  record Delete(KeyPath key, boolean recursive) implements Statement {
    @Override
    public String toString() {
      return (recursive ? "del -r " : "del ") + key.word();
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.delete(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setDelete(TxWire.Delete.newBuilder().setKey(key.toString()).setRecursive(recursive))
          .build();
    }

    @Override
    public Optional<KeyAccess> target() {
      return Optional.of(recursive ? KeyAccess.tree(key) : KeyAccess.value(key));
    }
  }

  /** Yields the expression's value. */
  record Run(Expression expression) implements Statement {
    @Override
    public String toString() {
      return "run " + expression;
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.run(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setRun(CommandCodec.encode(expression)).build();
    }

    @Override
    public Optional<Expression> computation() {
      return Optional.of(expression);
    }
  }

  /** As {@link Run}, on any shard: it reads only these inputs, and may not write. */
  record RunOn(Expression expression, List<Hold> inputs, List<ShardWire.Evidence> evidence)
      implements Statement {
    public RunOn {
      inputs = List.copyOf(inputs);
      evidence = List.copyOf(evidence);
    }

    @Override
    public String toString() {
      return "run "
          + expression
          + evidence.stream()
              .map(
                  part ->
                      "shard "
                          + part.getShard()
                          + " at height "
                          + (part.getHeader().getSignedHeader().getHeader().getHeight() - 1))
              .collect(joining(", ", " on ", ""));
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.runOn(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setRunOn(
              TxWire.RunOn.newBuilder()
                  .setCall(CommandCodec.encode(expression))
                  .addAllInputs(Hold.encode(inputs))
                  .addAllEvidence(evidence))
          .build();
    }

    @Override
    public Optional<Expression> computation() {
      return Optional.of(expression);
    }
  }

  /**
   * Sends the directory of a key that the signer may write to another shard, if it is new. Yields 1
   * if it was.
   */
  record Home(KeyPath key, int shard) implements Statement {
    public Home {
      key.directory().checkDirectory();
    }

    @Override
    public String toString() {
      return "shards home " + key.directory().word() + " " + shard;
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.home(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setHome(CommandCodec.placing(key, shard)).build();
    }
  }

  /** Makes a name stand for a WebAssembly module, and yields the module's hash. */
  record Deploy(String name, Bytes module) implements Statement {
    public Deploy {
      Expression.Call.checkName(name);
    }

    @Override
    public String toString() {
      return "fn deploy " + name + " sha256:" + Hash.of(module);
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.deploy(this);
    }

    @Override
    public Optional<Outcome.Called> deployment() {
      return Optional.of(new Outcome.Called(name, Hash.of(module)));
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setDeploy(TxWire.Deploy.newBuilder().setName(name).setModule(module.toByteString()))
          .build();
    }

    @Override
    public boolean isForEveryShard() {
      return true;
    }
  }

  /** Yields the hash that the name stood for. */
  record RemoveFunction(String name) implements Statement {
    public RemoveFunction {
      Expression.Call.checkName(name);
    }

    @Override
    public String toString() {
      return "fn remove " + name;
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.removeFunction(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setRemoveFunction(name).build();
    }

    @Override
    public boolean isForEveryShard() {
      return true;
    }
  }

  /**
   * A statement that takes effect once enough admins have sent it. It yields how many more must.
   */
  sealed interface Admin extends Statement {
    /** Something to do for each kind of admin's statement. */
    interface Changes<T> {
      T grant(Grant grant);

      T revoke(Revoke revoke);

      T grantCall(GrantCall grant);

      T revokeCall(RevokeCall revoke);

      T addValidator(AddValidator add);

      T removeValidator(RemoveValidator remove);

      T addAdmin(AddAdmin add);

      T removeAdmin(RemoveAdmin remove);

      T rotateAdmin(RotateAdmin rotate);

      T setThreshold(SetThreshold threshold);

      T move(Move move);

      T trustShard(TrustShard trust);
    }

    <T> T change(Changes<T> changes);

    @Override
    default <T> T accept(Visitor<T> visitor) {
      return visitor.admin(this);
    }

    @Override
    default boolean isForEveryShard() {
      return true;
    }
  }

  record Grant(PublicKey holder, KeyPath prefix) implements Admin {
    @Override
    public String toString() {
      return "grant " + holder + " " + prefix.word();
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.grant(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setGrant(CommandCodec.right(holder, prefix)).build();
    }
  }

  record Revoke(PublicKey holder, KeyPath prefix) implements Admin {
    @Override
    public String toString() {
      return "revoke " + holder + " " + prefix.word();
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.revoke(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setRevoke(CommandCodec.right(holder, prefix)).build();
    }
  }

  /**
   * Lets a key call one function, whatever code the name stands for, and gives it no other right.
   */
  record GrantCall(PublicKey holder, String function) implements Admin {
    public GrantCall {
      Expression.Call.checkName(function);
    }

    @Override
    public String toString() {
      return "grant " + holder + " --call " + function;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.grantCall(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setGrantCall(CommandCodec.callRight(holder, function))
          .build();
    }

    @Override
    public Rules rules() {
      return Rules.V2;
    }
  }

  record RevokeCall(PublicKey holder, String function) implements Admin {
    public RevokeCall {
      Expression.Call.checkName(function);
    }

    @Override
    public String toString() {
      return "revoke " + holder + " --call " + function;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.revokeCall(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setRevokeCall(CommandCodec.callRight(holder, function))
          .build();
    }

    @Override
    public Rules rules() {
      return Rules.V2;
    }
  }

  /**
   * Powers are multiples of {@link #USUAL_POWER}. The engine rounds thirds down, which with small
   * powers lets too few validators decide a block's time.
   */
  record AddValidator(PublicKey key, String name, long power) implements Admin {
    public static final long USUAL_POWER = 10;

    public AddValidator {
      ValidatorSet.checkName(name);
      if (power < USUAL_POWER || power > Limits.POWER || power % USUAL_POWER != 0) {
        throw new InputException(
            "A validator's power is a multiple of %d up to %,d, not %d.",
            USUAL_POWER, Limits.POWER, power);
      }
    }

    @Override
    public String toString() {
      return "validators add " + name + " " + key + " --power " + power;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.addValidator(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setAddValidator(
              TxWire.Validator.newBuilder()
                  .setKey(key.toByteString())
                  .setName(name)
                  .setPower(power))
          .build();
    }

    @Override
    public boolean isForEveryShard() {
      return false;
    }
  }

  record RemoveValidator(PublicKey key) implements Admin {
    @Override
    public String toString() {
      return "validators remove " + key;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.removeValidator(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setRemoveValidator(key.toByteString()).build();
    }

    @Override
    public boolean isForEveryShard() {
      return false;
    }
  }

  record AddAdmin(PublicKey key) implements Admin {
    @Override
    public String toString() {
      return "admins add " + key;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.addAdmin(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setAddAdmin(key.toByteString()).build();
    }
  }

  record RemoveAdmin(PublicKey key) implements Admin {
    @Override
    public String toString() {
      return "admins remove " + key;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.removeAdmin(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setRemoveAdmin(key.toByteString()).build();
    }
  }

  /** Gives one key's place among the admins, and its grants, to another. */
  record RotateAdmin(PublicKey from, PublicKey to) implements Admin {
    @Override
    public String toString() {
      return "admins rotate " + from + " " + to;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.rotateAdmin(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder()
          .setRotateAdmin(
              TxWire.Rotation.newBuilder().setFrom(from.toByteString()).setTo(to.toByteString()))
          .build();
    }
  }

  record SetThreshold(int approvals) implements Admin {
    public SetThreshold {
      if (approvals < 1) {
        throw new InputException("The threshold is 1 or more, not %d.", approvals);
      }
    }

    @Override
    public String toString() {
      return "admins threshold " + approvals;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.setThreshold(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setSetThreshold(approvals).build();
    }
  }

  /** Begins to move a top-level directory to another shard. */
  record Move(KeyPath directory, int shard) implements Admin {
    public Move {
      directory.checkDirectory();
    }

    @Override
    public String toString() {
      return "shards move " + directory.word() + " " + shard;
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.move(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setMove(CommandCodec.placing(directory, shard)).build();
    }

    @Override
    public boolean isForEveryShard() {
      return false;
    }

    @Override
    public Optional<KeyAccess> target() {
      return Optional.of(KeyAccess.value(directory));
    }
  }

  /** Replaces what is known of a shard's chain and its nodes. */
  record TrustShard(Shard shard) implements Admin {
    @Override
    public String toString() {
      return "shards trust "
          + CommandText.of(shard.chainId())
          + " "
          + shard.from()
          + " "
          + shard.validators()
          + " "
          + CommandText.of(String.join(",", shard.nodes()));
    }

    @Override
    public <T> T change(Changes<T> changes) {
      return changes.trustShard(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setTrustShard(shard.encode()).build();
    }
  }

  /** Takes the signer's approval of a pending statement back. It yields how many are left. */
  record Withdraw(Hash proposal) implements Statement {
    @Override
    public String toString() {
      return "admins withdraw " + proposal;
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
      return visitor.withdraw(this);
    }

    @Override
    public TxWire.Statement encode() {
      return TxWire.Statement.newBuilder().setWithdraw(proposal.toByteString()).build();
    }

    @Override
    public boolean isForEveryShard() {
      return true;
    }
  }
}
