package io.quorate.evidence.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.state.Attachments;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Where a state's pages come from. The check runs inside the request, so a node whose page fails it
 * is passed over.
 */
public interface PageSource {
  <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check);

  /** Returns the handovers that lead to a header, for whoever starts from the genesis. */
  List<EngineWire.LightBlock> handoversBefore(long height);

  /** Keeps the pages that passed, for a receipt, each cut down to what its query needs. */
  record Recording(PageSource source, Consumer<QueryWire.Proof> keep) implements PageSource {
    @Override
    public List<EngineWire.LightBlock> handoversBefore(long height) {
      return source.handoversBefore(height);
    }

    @Override
    public <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check) {
      Map.Entry<QueryWire.Proof, T> passed =
          source.page(
              query,
              proof -> {
                // The whole page first, so that a lie in it is named by the rule that it breaks.
                T answer = check.apply(proof);
                QueryWire.Proof least = least(query, proof);
                return Map.entry(least, least.equals(proof) ? answer : check.apply(least));
              });
      keep.accept(passed.getKey());
      return passed.getValue();
    }

    /** Returns the page that an honest node gives, which is the only one of its kind. */
    private static QueryWire.Proof least(QueryWire.Query query, QueryWire.Proof proof) {
      Trie shown = ShownTrie.read(proof);
      var needed =
          proof.toBuilder()
              .clearAttachments()
              .addAllAttachments(
                  proof.getAttachmentsList().stream()
                      .filter(given -> isCommittedTo(shown, given))
                      .toList());
      return Recorder.prove(
          ShownTrie.read(needed.build()),
          Ranges.decode(query.getRangesList()),
          query.getAttachments(),
          Limits.PAGE_LEAVES);
    }

    private static boolean isCommittedTo(Trie shown, QueryWire.Attachment given) {
      Leaf leaf = shown.find(Bytes.of(given.getKey()));
      return leaf != null
          && Attachments.checked(leaf, () -> Bytes.of(given.getContent())).attachment() != null;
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
    public <T> T page(QueryWire.Query query, Function<QueryWire.Proof, T> check) {
      if (!pages.hasNext()) {
        throw new VerificationException(
            Rule.PROOF_COMPLETE, "The receipt lacks a page that is needed.");
      }
      return check.apply(pages.next());
    }
  }
}
