package io.quorate.protocol.light;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.VoteRule;
import io.quorate.protocol.wire.EngineWire;
import java.util.Set;

/**
 * Gives a signed header the one form that a receipt may have. Whatever no signature covers is left
 * out, as anyone could change it and so make another receipt of the same fact.
 */
final class CanonicalBlock {
  private static final int ABSENT = 1;
  private static final int FOR_NO_BLOCK = 3;

  /** As the engine writes it, with the first moment of the year 1. */
  private static final EngineWire.Precommit NO_VOTE =
      EngineWire.Precommit.newBuilder()
          .setFlag(ABSENT)
          .setTime(EngineWire.Timestamp.newBuilder().setSeconds(-62_135_596_800L))
          .build();

  private CanonicalBlock() {}

  static EngineWire.LightBlock of(VerifiedHeader verified) {
    EngineWire.Commit given = verified.signed().getCommit();
    var commit =
        EngineWire.Commit.newBuilder()
            .setHeight(given.getHeight())
            .setRound(given.getRound())
            .setBlockId(given.getBlockId());
    Set<ValidatorSet.Member> signers = Set.copyOf(verified.signers());
    for (ValidatorSet.Member member : verified.validators().members()) {
      EngineWire.Precommit vote = given.getPrecommits(commit.getPrecommitsCount());
      commit.addPrecommits(
          !signers.contains(member) && !isForNoBlock(vote, member.key(), verified)
              ? NO_VOTE
              : EngineWire.Precommit.newBuilder()
                  .setFlag(vote.getFlag())
                  .setValidatorAddress(member.key().address().toByteString())
                  .setTime(vote.getTime())
                  .setSignature(vote.getSignature())
                  .build());
    }
    return verified.encode().toBuilder()
        .setSignedHeader(
            EngineWire.SignedHeader.newBuilder()
                .setHeader(hashedFields(verified.header()))
                .setCommit(commit))
        .build();
  }

  private static boolean isForNoBlock(
      EngineWire.Precommit vote, PublicKey key, VerifiedHeader verified) {
    return vote.getFlag() == FOR_NO_BLOCK
        && VoteRule.ENGINE.accepts(
            key,
            EngineHashes.vote(
                EngineWire.CanonicalVote.newBuilder()
                    .setType(EngineHashes.PRECOMMIT)
                    .setHeight(verified.height())
                    .setRound(verified.signed().getCommit().getRound())
                    .setTime(vote.getTime())
                    .setChainId(verified.header().getChainId())
                    .build()),
            Bytes.of(vote.getSignature()));
  }

  private static EngineWire.Header hashedFields(EngineWire.Header header) {
    EngineWire.BlockId last = header.getLastBlockId();
    return EngineWire.Header.newBuilder()
        .setVersion(header.getVersion())
        .setChainId(header.getChainId())
        .setHeight(header.getHeight())
        .setTime(header.getTime())
        .setLastBlockId(last.toBuilder().setParts(last.getParts()))
        .setLastCommitHash(header.getLastCommitHash())
        .setDataHash(header.getDataHash())
        .setValidatorsHash(header.getValidatorsHash())
        .setNextValidatorsHash(header.getNextValidatorsHash())
        .setConsensusHash(header.getConsensusHash())
        .setAppHash(header.getAppHash())
        .setLastResultsHash(header.getLastResultsHash())
        .setEvidenceHash(header.getEvidenceHash())
        .setProposerAddress(header.getProposerAddress())
        .build();
  }
}
