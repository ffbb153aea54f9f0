package io.quorate.evidence.state;

import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.trie.PageQuery;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Where a state's pages come from. A page is verified and read inside the request, so a node whose
 * page fails either is passed over.
 */
public interface PageSource {
  /**
   * A question to the state after a block, or to the trie of that block's changes.
   *
   * @param root the signed root of that trie
   */
  record Request(long height, Hash root, boolean ofChanges, PageQuery query) {
    public QueryWire.Query encode() {
      return query.encode().setHeight(height).setChanges(ofChanges).build();
    }
  }

  <T> T page(Request request, Function<ProvedPage, T> reader);

  /** Returns the handovers that lead to a header, for whoever starts from the genesis. */
  List<EngineWire.LightBlock> handoversBefore(long height);

  /** Keeps the pages that passed, for a receipt, each after it is cut down in some steps. */
  record Recording(
      PageSource source,
      List<Function<ProvedPage, QueryWire.Proof>> cuts,
      Consumer<ProvedPage> keep)
      implements PageSource {
    @Override
    public List<EngineWire.LightBlock> handoversBefore(long height) {
      return source.handoversBefore(height);
    }

    @Override
    public <T> T page(Request request, Function<ProvedPage, T> reader) {
      Map.Entry<ProvedPage, T> passed =
          source.page(
              request,
              whole -> {
                // Each reading shows the next cut which attachments are needed.
                ProvedPage page = whole;
                T answer = reader.apply(page);
                for (Function<ProvedPage, QueryWire.Proof> cut : cuts) {
                  page =
                      ProvedPage.verifyRedacted(request.root(), request.query(), cut.apply(page));
                  answer = reader.apply(page);
                }
                return Map.entry(page, answer);
              });
      keep.accept(passed.getKey());
      return passed.getValue();
    }
  }

  /** Gives a receipt's pages in turn. */
  record Recorded(Iterator<QueryWire.Proof> pages, List<EngineWire.LightBlock> handovers)
      implements PageSource {
    @Override
    public List<EngineWire.LightBlock> handoversBefore(long height) {
      return handovers;
    }

    @Override
    public <T> T page(Request request, Function<ProvedPage, T> reader) {
      if (!pages.hasNext()) {
        throw new VerificationException(
            Rule.PROOF_COMPLETE, "The receipt lacks a page that is needed.");
      }
      return reader.apply(ProvedPage.verifyRedacted(request.root(), request.query(), pages.next()));
    }
  }
}
