package io.quorate.simulation.world;

import io.quorate.abci.Abci;
import io.quorate.abci.Application;
import io.quorate.protocol.OutdatedReleaseException;
import java.util.function.Consumer;

/**
 * The application of a release that has only rules 1, as its engine sees it.
 *
 * @param stop ends its process, and throws as that does
 */
record OlderApplication(
    Application application, Installation installation, Consumer<OutdatedReleaseException> stop)
    implements Application {

  @Override
  public Abci.InfoReply info() {
    return application.info();
  }

  @Override
  public Abci.InitChainReply initChain(Abci.InitChain request) {
    return application.initChain(request);
  }

  @Override
  public Abci.QueryReply query(Abci.Query request) {
    return application.query(request);
  }

  @Override
  public Abci.TxResult checkTx(Abci.CheckTx request) {
    return application.checkTx(request);
  }

  @Override
  public Abci.Proposal prepareProposal(Abci.PrepareProposal request) {
    try {
      return application.prepareProposal(request);
    } catch (OutdatedReleaseException e) {
      return Abci.Proposal.getDefaultInstance();
    }
  }

  @Override
  public boolean processProposal(Abci.ProcessProposal request) {
    try {
      return application.processProposal(request);
    } catch (OutdatedReleaseException e) {
      return installation == Installation.FIRST;
    }
  }

  @Override
  public Abci.FinalizeBlockReply finalizeBlock(Abci.FinalizeBlock request) {
    if (installation == Installation.FIRST) {
      // If its engine ever hands it a block of later rules, the exception fails the run.
      return application.finalizeBlock(request).toBuilder().clearConsensusParamUpdates().build();
    }
    try {
      return application.finalizeBlock(request);
    } catch (OutdatedReleaseException e) {
      stop.accept(e);
      throw e;
    }
  }

  @Override
  public Abci.CommitReply commit() {
    return application.commit();
  }

  @Override
  public Abci.Snapshots listSnapshots() {
    return application.listSnapshots();
  }

  @Override
  public Abci.Chunk loadChunk(Abci.LoadChunk request) {
    return application.loadChunk(request);
  }

  @Override
  public boolean offerSnapshot(Abci.OfferSnapshot request) {
    return application.offerSnapshot(request);
  }

  @Override
  public Abci.ApplyChunkReply applyChunk(Abci.ApplyChunk request) {
    return application.applyChunk(request);
  }
}
