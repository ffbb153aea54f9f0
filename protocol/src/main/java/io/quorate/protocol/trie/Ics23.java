package io.quorate.protocol.trie;

import com.google.protobuf.ByteString;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.wire.Ics23Wire;
import java.util.Optional;
import java.util.function.Function;

/** Writes the trie's proofs in the standard form of ICS-23. */
public final class Ics23 {
  private static final int SHA_256 = 1;
  private static final Ics23Wire.LeafOp LEAF =
      Ics23Wire.LeafOp.newBuilder()
          .setHash(SHA_256)
          .setPrehashKey(SHA_256)
          .setPrehashValue(SHA_256)
          .setPrefix(Bytes.EMPTY.append(0).toByteString())
          .build();

  private Ics23() {}

  /**
   * Proves a key's leaf, or its absence by the leaves before and after it.
   *
   * @param branches gives the verified branch toward a key
   */
  public static Ics23Wire.CommitmentProof prove(Bytes key, Function<Bytes, Branch> branches) {
    Branch nearest = branches.apply(key);
    Bytes near = nearest.leaf().key();
    if (near.equals(key)) {
      return Ics23Wire.CommitmentProof.newBuilder().setExist(existence(nearest)).build();
    }
    // The key would hang beside the subtree in which it parts from that leaf. One neighbour is at
    // that subtree's edge, and the other across the lowest fork above that has a side there.
    int parting = Bits.firstDifference(key, near);
    boolean after = Bits.isSet(key, parting);
    Optional<Integer> across =
        nearest.steps().stream()
            .filter(step -> step.crit() < parting && step.fromRight() != after)
            .map(Branch.Step::crit)
            .findFirst();
    var absence = Ics23Wire.Absence.newBuilder().setKey(key.toByteString());
    (after ? Optional.of(parting) : across)
        .ifPresent(
            crit -> absence.setLeft(existence(branches.apply(Bits.highest(key, crit, false)))));
    (after ? across : Optional.of(parting))
        .ifPresent(
            crit -> absence.setRight(existence(branches.apply(Bits.lowest(key, crit, true)))));
    return Ics23Wire.CommitmentProof.newBuilder().setNonexist(absence).build();
  }

  private static Ics23Wire.Existence existence(Branch branch) {
    var proof =
        Ics23Wire.Existence.newBuilder()
            .setKey(branch.leaf().key().toByteString())
            .setValue(branch.leaf().record().toByteString())
            .setLeaf(LEAF);
    for (Branch.Step step : branch.steps()) {
      ByteWriter prefix = new ByteWriter().u8(1).u16(step.crit());
      proof.addPath(
          Ics23Wire.InnerOp.newBuilder()
              .setHash(SHA_256)
              .setPrefix(
                  (step.fromRight() ? prefix.hash(step.beside()) : prefix).toBytes().toByteString())
              .setSuffix(step.fromRight() ? ByteString.EMPTY : step.beside().toByteString()));
    }
    return proof.build();
  }
}
