package io.quorate.simulation.engine;

import io.quorate.abci.Abci;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.light.EngineHashes;
import io.quorate.protocol.light.ValidatorSet;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.wire.EngineWire;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an engine knows after a block, and so expects of the next.
 *
 * @param last the block, unless this is the chain's first state
 * @param validators those who sign the next block
 * @param nextValidators those who sign the one after that
 * @param appVersion what the next header must bear
 * @param changed whether the block changed the app hash, which only the next header will sign
 */
record ChainState(
    long height,
    Optional<DecidedBlock> last,
    Hash appHash,
    Hash results,
    ValidatorSet validators,
    ValidatorSet nextValidators,
    long appVersion,
    boolean changed) {
  static ChainState first(
      long initialHeight, Hash appHash, ValidatorSet validators, long appVersion) {
    return new ChainState(
        initialHeight - 1,
        Optional.empty(),
        appHash,
        EngineHashes.results(List.of()),
        validators,
        validators,
        appVersion,
        true);
  }

  ChainState after(DecidedBlock block, Abci.FinalizeBlockReply outputs) {
    Hash root = Hash.from(Bytes.of(outputs.getAppHash()));
    Map<PublicKey, Long> powers = new HashMap<>();
    nextValidators.members().forEach(member -> powers.put(member.key(), member.power()));
    outputs
        .getValidatorUpdatesList()
        .forEach(
            update -> powers.put(PublicKey.of(update.getKey().getEd25519()), update.getPower()));
    ValidatorSet updated =
        outputs.getValidatorUpdatesCount() == 0
            ? nextValidators
            : new ValidatorSet(
                powers.entrySet().stream()
                    .filter(power -> power.getValue() > 0)
                    .map(power -> new ValidatorSet.Member(power.getKey(), power.getValue()))
                    .toList());
    List<EngineWire.SignedResult> signed =
        outputs.getTxResultsList().stream()
            .map(
                result ->
                    EngineWire.SignedResult.newBuilder()
                        .setCode(result.getCode())
                        .setData(result.getData())
                        .setGasWanted(result.getGasWanted())
                        .setGasUsed(result.getGasUsed())
                        .build())
            .toList();
    return new ChainState(
        block.height(),
        Optional.of(block),
        root,
        EngineHashes.results(signed),
        nextValidators,
        updated,
        outputs.hasConsensusParamUpdates()
            ? outputs.getConsensusParamUpdates().getVersion().getApp()
            : appVersion,
        !root.equals(appHash));
  }

  /** Whether a header follows from this state. An engine neither votes for another nor runs it. */
  boolean admits(EngineWire.Header header) {
    return header.getHeight() == height + 1
        && header.getVersion().getApp() == appVersion
        && appHash.matches(header.getAppHash())
        && results.matches(header.getLastResultsHash())
        && validators.hash().matches(header.getValidatorsHash())
        && nextValidators.hash().matches(header.getNextValidatorsHash());
  }

  /** Returns the header of the next block. Its time is the median of the votes for the last one. */
  EngineWire.Header propose(
      String chainId, Instant genesisTime, List<Bytes> transactions, PublicKey proposer) {
    List<Instant> votes =
        last.stream()
            .flatMap(block -> block.commit().getPrecommitsList().stream())
            .filter(vote -> vote.getFlag() == VerifiedHeader.FOR_THE_BLOCK)
            .map(vote -> RpcJson.instant(vote.getTime()))
            .sorted()
            .toList();
    return EngineWire.Header.newBuilder()
        .setVersion(EngineWire.Versions.newBuilder().setBlock(11).setApp(appVersion))
        .setChainId(chainId)
        .setHeight(height + 1)
        .setTime(
            RpcJson.timestamp(votes.isEmpty() ? genesisTime : votes.get((votes.size() - 1) / 2)))
        .setLastBlockId(
            last.map(block -> block.commit().getBlockId())
                .orElse(
                    EngineWire.BlockId.newBuilder()
                        .setParts(EngineWire.PartSet.getDefaultInstance())
                        .build()))
        .setLastCommitHash(
            Hash.of(last.map(block -> Bytes.of(block.commit())).orElse(Bytes.EMPTY)).toByteString())
        .setDataHash(EngineHashes.transactions(transactions).toByteString())
        .setValidatorsHash(validators.hash().toByteString())
        .setNextValidatorsHash(nextValidators.hash().toByteString())
        .setConsensusHash(Hash.of(Bytes.EMPTY).toByteString())
        .setAppHash(appHash.toByteString())
        .setLastResultsHash(results.toByteString())
        .setEvidenceHash(Hash.of(Bytes.EMPTY).toByteString())
        .setProposerAddress(proposer.address().toByteString())
        .build();
  }
}
