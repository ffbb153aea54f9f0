package io.quorate.simulation.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.wire.EngineWire;
import java.util.List;

/** A block with the commit that decided it. */
public final class DecidedBlock {
  private final EngineWire.SignedHeader signed;
  private final List<Bytes> transactions;
  private final JsonNode json;

  DecidedBlock(EngineWire.SignedHeader signed, List<Bytes> transactions) {
    this.signed = signed;
    this.transactions = List.copyOf(transactions);
    this.json = RpcJson.commit(signed);
  }

  EngineWire.Header header() {
    return signed.getHeader();
  }

  EngineWire.Commit commit() {
    return signed.getCommit();
  }

  long height() {
    return header().getHeight();
  }

  List<Bytes> transactions() {
    return transactions;
  }

  /** Returns the reply to the RPC {@code commit}, which callers share and must not change. */
  JsonNode json() {
    return json;
  }
}
