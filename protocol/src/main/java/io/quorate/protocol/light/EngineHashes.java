package io.quorate.protocol.light;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Merkle;
import io.quorate.protocol.wire.EngineWire;
import java.util.List;
import java.util.stream.Stream;

/** The engine's recipes for what its headers commit to and its validators sign. */
public final class EngineHashes {
  public static final int PREVOTE = 1;
  public static final int PRECOMMIT = 2;

  private EngineHashes() {}

  public static Hash header(EngineWire.Header header) {
    // The engine writes the parts field even when it is empty, as in a chain's first header.
    EngineWire.BlockId last = header.getLastBlockId();
    return Merkle.root(
        Stream.<MessageLite>of(
                header.getVersion(),
                wrap(header.getChainIdBytes()),
                EngineWire.WrappedNumber.newBuilder().setValue(header.getHeight()).build(),
                header.getTime(),
                last.toBuilder().setParts(last.getParts()).build(),
                wrap(header.getLastCommitHash()),
                wrap(header.getDataHash()),
                wrap(header.getValidatorsHash()),
                wrap(header.getNextValidatorsHash()),
                wrap(header.getConsensusHash()),
                wrap(header.getAppHash()),
                wrap(header.getLastResultsHash()),
                wrap(header.getEvidenceHash()),
                wrap(header.getProposerAddress()))
            .map(Bytes::of)
            .toList());
  }

  public static Hash transactions(List<Bytes> transactions) {
    return Merkle.root(transactions.stream().map(tx -> Hash.of(tx).bytes()).toList());
  }

  public static Hash results(List<EngineWire.SignedResult> results) {
    return Merkle.root(results.stream().map(Bytes::of).toList());
  }

  /**
   * Returns the bytes that a validator signs when it precommits the commit's block at its own time.
   */
  public static Bytes precommit(
      String chainId, EngineWire.Commit commit, EngineWire.Timestamp time) {
    return vote(
        EngineWire.CanonicalVote.newBuilder()
            .setType(PRECOMMIT)
            .setHeight(commit.getHeight())
            .setRound(commit.getRound())
            .setBlockId(commit.getBlockId())
            .setTime(time)
            .setChainId(chainId)
            .build());
  }

  /** Returns the bytes that a validator signs for any vote. */
  public static Bytes vote(EngineWire.CanonicalVote vote) {
    return new ByteWriter().sized(Bytes.of(vote)).toBytes();
  }

  private static EngineWire.WrappedBytes wrap(ByteString value) {
    return EngineWire.WrappedBytes.newBuilder().setValue(value).build();
  }
}
