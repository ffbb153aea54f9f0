package io.quorate.simulation.engine;

import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.SigningKey;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.EngineWire;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Signs headers as validators do. */
public final class Commits {
  private static final int ABSENT = 1;
  private static final Instant NO_TIME = Instant.parse("0001-01-01T00:00:00Z");

  /** One validator's key, and the time by its clock. */
  public record Voter(SigningKey key, Instant time) {}

  private Commits() {}

  /** Returns a header with the votes of some members of a set. The others are absent. */
  public static EngineWire.SignedHeader sign(
      EngineWire.Header header, int round, ValidatorSet validators, List<Voter> voters) {
    Hash hash = EngineHashes.header(header);
    EngineWire.Commit bare =
        EngineWire.Commit.newBuilder()
            .setHeight(header.getHeight())
            .setRound(round)
            .setBlockId(
                EngineWire.BlockId.newBuilder()
                    .setHash(hash.toByteString())
                    .setParts(
                        EngineWire.PartSet.newBuilder()
                            .setTotal(1)
                            .setHash(Hash.of(hash.bytes()).toByteString())))
            .build();
    var commit = bare.toBuilder();
    for (PublicKey member : validators.keys()) {
      commit.addPrecommits(
          voters.stream()
              .filter(voter -> voter.key().publicKey().equals(member))
              .findAny()
              .map(voter -> vote(header, bare, voter))
              .orElseGet(
                  () ->
                      EngineWire.Precommit.newBuilder()
                          .setFlag(ABSENT)
                          .setTime(RpcJson.timestamp(NO_TIME))
                          .build()));
    }
    return EngineWire.SignedHeader.newBuilder().setHeader(header).setCommit(commit).build();
  }

  /** A vote is always later than its block, so a chain's time never goes back. */
  private static EngineWire.Precommit vote(
      EngineWire.Header header, EngineWire.Commit commit, Voter voter) {
    EngineWire.Timestamp time =
        RpcJson.timestamp(
            Collections.max(
                List.of(voter.time(), RpcJson.instant(header.getTime()).plusMillis(1))));
    return EngineWire.Precommit.newBuilder()
        .setFlag(VerifiedHeader.FOR_THE_BLOCK)
        .setValidatorAddress(voter.key().publicKey().address().toByteString())
        .setTime(time)
        .setSignature(
            voter
                .key()
                .sign(EngineHashes.precommit(header.getChainId(), commit, time))
                .toByteString())
        .build();
  }
}
