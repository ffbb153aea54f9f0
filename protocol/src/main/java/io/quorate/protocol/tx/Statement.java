package io.quorate.protocol.tx;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.CommandText;
import io.quorate.protocol.Hash;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.shard.Hold;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.Roster;
import io.quorate.protocol.wire.ShardWire;
import java.util.List;

/** One step of a command. Each yields a value, which may be empty. */
public sealed interface Statement {
  /** Returns the value to show for the statement, given what it yielded. */
  default Bytes shown(Bytes yielded) {
    return this instanceof Put put && put.value() instanceof Expression.Literal literal
        ? literal.value()
        : yielded;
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
  }

  /** Yields how many values it removed. */
  record Delete(KeyPath key, boolean recursive) implements Statement {
    @Override
    public String toString() {
      return (recursive ? "del -r " : "del ") + key.word();
    }
  }

  /** Yields the expression's value. */
  record Run(Expression expression) implements Statement {
    @Override
    public String toString() {
      return "run " + expression;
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
  }

  /**
   * Sends the directory of a key that the signer may write to another shard, if it is new. Yields 1
   * if it was.
   */
  record Home(KeyPath key, int shard) implements Statement {
    public Home {
      Want.checkDirectory(key.directory());
    }

    @Override
    public String toString() {
      return "shards home " + key.directory().word() + " " + shard;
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
  }

  /**
   * A statement that takes effect once enough admins have sent it. It yields how many more must.
   */
  sealed interface Admin extends Statement {}

  record Grant(PublicKey holder, KeyPath prefix) implements Admin {
    @Override
    public String toString() {
      return "grant " + holder + " " + prefix.word();
    }
  }

  record Revoke(PublicKey holder, KeyPath prefix) implements Admin {
    @Override
    public String toString() {
      return "revoke " + holder + " " + prefix.word();
    }
  }

  /**
   * Powers are multiples of {@link #USUAL_POWER}. The engine rounds thirds down, which with small
   * powers lets too few validators decide a block's time.
   */
  record AddValidator(PublicKey key, String name, long power) implements Admin {
    public static final long USUAL_POWER = 10;

    public AddValidator {
      Roster.checkName(name);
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
  }

  record RemoveValidator(PublicKey key) implements Admin {
    @Override
    public String toString() {
      return "validators remove " + key;
    }
  }

  record AddAdmin(PublicKey key) implements Admin {
    @Override
    public String toString() {
      return "admins add " + key;
    }
  }

  record RemoveAdmin(PublicKey key) implements Admin {
    @Override
    public String toString() {
      return "admins remove " + key;
    }
  }

  /** Gives one key's place among the admins, and its grants, to another. */
  record RotateAdmin(PublicKey from, PublicKey to) implements Admin {
    @Override
    public String toString() {
      return "admins rotate " + from + " " + to;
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
  }

  /** Begins to move a top-level directory to another shard. */
  record Move(KeyPath directory, int shard) implements Admin {
    public Move {
      Want.checkDirectory(directory);
    }

    @Override
    public String toString() {
      return "shards move " + directory.word() + " " + shard;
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
  }

  /** Takes the signer's approval of a pending statement back. It yields how many are left. */
  record Withdraw(Hash proposal) implements Statement {
    @Override
    public String toString() {
      return "admins withdraw " + proposal;
    }
  }
}
