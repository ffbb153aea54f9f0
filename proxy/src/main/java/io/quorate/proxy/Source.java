package io.quorate.proxy;

import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.rpc.EngineRpc;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Where a snapshot's pages come from. The check runs inside the request, so a node whose page fails
 * it is passed over.
 */
interface Source {
  <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check);

  record AnyNode(Nodes nodes) implements Source {
    @Override
    public <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check) {
      return nodes.ask(node -> check.apply(node.prove(query)));
    }
  }

  record OneNode(EngineRpc node) implements Source {
    @Override
    public <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check) {
      return check.apply(node.prove(query));
    }
  }

  /** Keeps the pages that passed, for a receipt. */
  record Recording(Source source, Consumer<QueryWire.Proof> keep) implements Source {
    @Override
    public <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check) {
      Map.Entry<QueryWire.Proof, T> passed =
          source.page(query, proof -> Map.entry(proof, check.apply(proof)));
      keep.accept(passed.getKey());
      return passed.getValue();
    }
  }

  /** Gives a receipt's pages in turn. */
  record Recorded(Iterator<QueryWire.Proof> pages) implements Source {
    @Override
    public <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check) {
      if (!pages.hasNext()) {
        throw new VerificationException(
            Rule.PROOF_COMPLETE, "The receipt lacks a page that is needed.");
      }
      return check.apply(pages.next());
    }
  }
}
