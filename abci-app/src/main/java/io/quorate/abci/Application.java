package io.quorate.abci;

/**
 * What the engine calls. Calls on one connection come in turn, but queries and mempool checks run
 * beside a block. An exception stops the server, and the engine with it: answer bad input with a
 * code.
 */
public interface Application {
  Abci.InfoReply info();

  Abci.InitChainReply initChain(Abci.InitChain request);

  Abci.QueryReply query(Abci.Query request);

  Abci.TxResult checkTx(Abci.CheckTx request);

  Abci.Proposal prepareProposal(Abci.PrepareProposal request);

  boolean processProposal(Abci.ProcessProposal request);

  /** Must not persist: after a crash the engine repeats the height. */
  Abci.FinalizeBlockReply finalizeBlock(Abci.FinalizeBlock request);

  Abci.CommitReply commit();

  Abci.Snapshots listSnapshots();

  Abci.Chunk loadChunk(Abci.LoadChunk request);

  boolean offerSnapshot(Abci.OfferSnapshot request);

  /** Chunks come in order. */
  Abci.ApplyChunkReply applyChunk(Abci.ApplyChunk request);
}
