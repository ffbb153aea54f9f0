package io.quorate.proxy.chain;

import io.quorate.evidence.state.PageSource;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.rpc.EngineRpc;
import java.util.List;
import java.util.function.Function;

/** Fetches a state's pages from whichever node the caller chooses. */
record NodePages(LightClient light, Asker asker) implements PageSource {
  /** Puts a question to a node, and perhaps to another if that one fails. */
  interface Asker {
    <T> T ask(Function<EngineRpc, T> question);
  }

  /** Returns a state that asks this node alone. */
  static ProvedState through(LightClient light, EngineRpc node, VerifiedHeader header) {
    return new ProvedState(
        new NodePages(
            light,
            new Asker() {
              @Override
              public <T> T ask(Function<EngineRpc, T> question) {
                return question.apply(node);
              }
            }),
        header);
  }

  @Override
  public <T> T page(Request request, Function<ProvedPage, T> reader) {
    return asker.ask(
        node ->
            reader.apply(
                ProvedPage.verify(request.root(), request.query(), node.prove(request.encode()))));
  }

  @Override
  public List<EngineWire.LightBlock> handoversBefore(long height) {
    return asker.ask(node -> light.handoversBefore(node, height));
  }
}
