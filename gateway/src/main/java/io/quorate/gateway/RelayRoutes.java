package io.quorate.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProofRelay;
import java.io.IOException;

/** The routes for clients that sign and verify for themselves. docs/formats.md describes them. */
final class RelayRoutes {
  static final String PREFIX = "/v1/relay/";

  /** Room for the largest envelope, in base64. */
  private static final int BODY_BYTES = Limits.TRANSACTION_BYTES * 3 / 2;

  private RelayRoutes() {}

  static void newest(Exchange request) throws IOException {
    ProofRelay.Newest newest =
        new ProofRelay(request.chain()).newest(field(request, "RelayNonce", "nonce"));
    ObjectNode answer = Json.object().put("header", encoded(newest.header().encode()));
    newest.nextValidators().members().stream()
        .map(member -> encoded(member.encode()))
        .forEach(answer.putArray("nextValidators")::add);
    newest.indexes().stream()
        .map(index -> encoded(index.signed()))
        .forEach(answer.putArray("indexes")::add);
    request.reply(answer);
  }

  static void header(Exchange request) {
    ChainClient chain = request.chain();
    ProvedState state =
        request
            .number("height")
            .map(height -> chain.readAt(height - 1))
            .orElseGet(chain::readSettled);
    request.reply(Json.object().put("header", encoded(state.header().encode())));
  }

  static void handovers(Exchange request) {
    ObjectNode answer = Json.object();
    request.chain().readAt(request.number("below").orElseThrow() - 1).handovers().stream()
        .map(RelayRoutes::encoded)
        .forEach(answer.putArray("handovers")::add);
    request.reply(answer);
  }

  static void page(Exchange request) throws IOException {
    Bytes given = field(request, "RelayQuery", "query");
    QueryWire.Query query;
    try {
      query = QueryWire.Query.parseFrom(given.toByteString());
    } catch (InvalidProtocolBufferException e) {
      throw new InputException("'query' must be an encoded Query.");
    }
    request.reply(Json.object().put("proof", encoded(new ProofRelay(request.chain()).page(query))));
  }

  static void envelope(Exchange request) throws IOException {
    request.access().checkRelayedWrite(request.http());
    if (!(Transaction.decode(field(request, "RelayEnvelope", "envelope"))
        instanceof Envelope envelope)) {
      throw new InputException("Only a signed envelope is relayed.");
    }
    new ProofRelay(request.chain()).send(envelope);
    request.reply(Json.object());
  }

  private static Bytes field(Exchange request, String schema, String name) throws IOException {
    return Json.base64(Contract.checked(request.body(BODY_BYTES), schema), name);
  }

  private static String encoded(MessageLite message) {
    return Bytes.of(message).base64();
  }
}
