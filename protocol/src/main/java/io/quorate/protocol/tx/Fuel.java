package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.Integers;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.wire.ShardWire;
import java.math.BigInteger;
import java.util.List;

/**
 * The prices of work. Reading costs at least a unit for each byte that it adds to a block's read
 * proof, so the block's fuel limit bounds the read proof as well as the time.
 */
public final class Fuel {
  /** Passing one fork of the trie. */
  public static final int FORK = 36;

  /** Reading or writing a leaf, or calling an operation, beside the bytes. */
  public static final int STEP = 64;

  /** A byte that is stored, in a leaf or in an outcome. */
  public static final int STORED_BYTE = 4;

  /** A digit of an integer that is parsed or printed. */
  public static final int DIGIT = 16;

  /** A byte of another shard's headers and proofs, most of whose time goes into signatures. */
  public static final int EVIDENCE_BYTE = 32;

  /** What an estimate allows for a step whose text does not show its work. */
  public static final int USUAL_STEP = 60_000;

  private Fuel() {}

  /** Returns a limit that covers the command on most trees, and takes little of a block. */
  public static long estimate(Command command) {
    long fuel =
        Limits.LEAST_FUEL
            + (command.requestId().isEmpty() ? 0 : 5_000 + 16L * Limits.COMMAND_PARTS);
    for (Guard guard : command.guards()) {
      fuel += 2_000 + (long) DIGIT * guard.operand().size();
    }
    fuel += Math.max(estimate(command.then()), estimate(command.otherwise()));
    return Math.min(fuel, Limits.TRANSACTION_FUEL);
  }

  /**
   * Returns what to add to an estimate where the tree holds long integers, whose sums every write
   * above them stores again.
   */
  public static long forSums(BigInteger total) {
    return 3L * (STORED_BYTE + 2) * (total.bitLength() / Byte.SIZE);
  }

  public static long evidence(List<ShardWire.Evidence> evidence) {
    return EVIDENCE_BYTE * evidence.stream().mapToLong(ShardWire.Evidence::getSerializedSize).sum();
  }

  private static long estimate(List<Statement> statements) {
    long fuel = 0;
    for (Statement statement : statements) {
      if (statement instanceof Statement.Put put) {
        fuel +=
            write(put.key())
                + (put.value() instanceof Expression.Literal literal
                    ? store(literal.value())
                    : USUAL_STEP);
      } else if (statement instanceof Statement.Delete delete) {
        fuel += 2 * write(delete.key()) + (delete.recursive() ? 1_000_000 : 0);
      } else if (statement instanceof Statement.RunOn run) {
        fuel += USUAL_STEP + evidence(run.evidence());
      } else if (statement instanceof UploadStatement.Finish finish) {
        fuel += 2L * USUAL_STEP + finish.size();
      } else if (statement instanceof UploadStatement || statement instanceof JobStatement) {
        fuel += 3L * USUAL_STEP + (long) STORED_BYTE * statement.encode().getSerializedSize();
      } else {
        fuel += USUAL_STEP;
      }
    }
    return fuel;
  }

  private static long write(KeyPath key) {
    return key.lineage().size() * (1_800L + 8L * key.key().size());
  }

  private static long store(Bytes value) {
    return (long) value.size() * (STORED_BYTE + (Integers.isInteger(value) ? 2 * DIGIT : 0));
  }
}
