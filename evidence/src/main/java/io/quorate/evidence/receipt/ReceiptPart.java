package io.quorate.evidence.receipt;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.MessageLite;
import io.quorate.evidence.state.PageSource;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ReceiptWire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * One chain's part of a receipt: what it states, and its evidence.
 *
 * @param fitsFirstVersion whether the first release can check it
 */
record ReceiptPart(ObjectNode statement, ReceiptWire.Receipt evidence, boolean fitsFirstVersion) {
  /** Answers a question, and keeps all that the answer needed. */
  static ReceiptPart make(
      ReceiptWire.Receipt question, ProvedState state, LongFunction<ProvedState> earlier) {
    return new Maker(question, true, List.of(ProvedPage::least, ProvedPage::redacted))
        .answer(state, earlier);
  }

  /**
   * Makes a part again from its own evidence.
   *
   * @param redacted whether its pages withhold what they can, as they do from version 2 on
   */
  static ReceiptPart remake(ReceiptWire.Receipt given, boolean redacted, Receipts.Anchor anchor) {
    EngineWire.Header claimed = given.getHeader().getSignedHeader().getHeader();

    if (!claimed.getChainId().equals(anchor.root().chainId())) {
      throw new VerificationException(
          Rule.SAME_CHAIN,
          "The receipt is of the chain %s, but the trusted chain is %s. If that took over in a"
              + " recovery, check it against the earlier genesis file.",
          Printable.brief(claimed.getChainId()),
          Printable.brief(anchor.root().chainId()));
    }
    List<EngineWire.LightBlock> handovers =
        new ArrayList<>(
            anchor.genesis() ? List.of() : beforeRoot(given.getHandoversList(), anchor.root()));
    long newest = claimed.getHeight() + (given.hasAt() ? 1 : 0);
    Trust trust =
        anchor
            .root()
            .through(
                given.getHandoversList(), newest, handover -> handovers.add(handover.canonical()));
    VerifiedHeader header = trust.verify(given.getHeader());
    if (newest >= anchor.firstFalseHeader()) {
      throw new VerificationException(
          Rule.NOT_CONVICTED,
          "The receipt rests on the state after height %d, and a verified verdict shows the chain"
              + " false from height %d on.",
          newest - 1,
          anchor.firstFalseHeader() - 1);
    }
    PageSource pages = new PageSource.Recorded(given.getPagesList().iterator(), handovers);
    Iterator<EngineWire.LightBlock> others = given.getOtherHeadersList().iterator();
    LongFunction<ProvedState> states =
        height -> {
          VerifiedHeader other = others.hasNext() ? trust.verify(others.next()) : null;
          if (other == null || other.stateHeight() != height) {
            throw new VerificationException(
                Rule.PROOF_COMPLETE, "The receipt lacks header %d, which is needed.", height + 1);
          }
          return new ProvedState(pages, other);
        };
    ProvedState state = new ProvedState(pages, header);
    return new Maker(
            Question.in(given),
            redacted,
            List.of(redacted ? ProvedPage::redacted : ProvedPage::least))
        .answer(
            given.hasAt()
                ? state.asOf(
                    Instant.ofEpochMilli(given.getAt()), states.apply(state.height() + 1).header())
                : state,
            states);
  }

  /**
   * Handovers from before a profile's root are for those who start from the genesis, and must lead
   * to that root. Nothing more can be known of them.
   */
  private static List<EngineWire.LightBlock> beforeRoot(
      List<EngineWire.LightBlock> handovers, Trust root) {
    List<EngineWire.LightBlock> found = new ArrayList<>();
    EngineWire.Header first =
        handovers.isEmpty() ? null : handovers.get(0).getSignedHeader().getHeader();
    boolean leads =
        first != null
            && first.getHeight() < root.firstHeight()
            && Trust.startingAt(
                    root.chainId(),
                    first.getHeight(),
                    Hash.from(Bytes.of(first.getValidatorsHash())))
                .through(handovers, root.firstHeight(), handover -> found.add(handover.canonical()))
                .agreesWith(root);
    return leads ? found : List.of();
  }

  /** Gathers the headers and pages of one answer. */
  private static final class Maker {
    private final ReceiptWire.Receipt question;
    private final boolean redacted;
    private final List<Function<ProvedPage, QueryWire.Proof>> cuts;
    private final ReceiptWire.Receipt.Builder evidence;
    private final Map<Long, ProvedState> states = new HashMap<>();
    private long size;
    private boolean plain = true;

    Maker(
        ReceiptWire.Receipt question,
        boolean redacted,
        List<Function<ProvedPage, QueryWire.Proof>> cuts) {
      this.cuts = cuts;
      this.question = question;
      this.redacted = redacted;
      this.evidence = question.toBuilder();
    }

    ReceiptPart answer(ProvedState state, LongFunction<ProvedState> earlier) {
      evidence.setHeader(state.header().canonical()).addAllHandovers(state.handovers());
      state
          .asOf()
          .ifPresent(
              asOf ->
                  evidence
                      .setAt(asOf.time().toEpochMilli())
                      .addOtherHeaders(asOf.next().canonical()));
      states.put(state.height(), recording(state));
      ObjectNode statement =
          ReceiptStatement.of(
              recording(state),
              question,
              height -> states.computeIfAbsent(height, unused -> keep(earlier.apply(height))));
      if (question.hasWrite() && !statement.has("command")) {
        evidence.setWrite(ReceiptWire.Write.newBuilder().setId(question.getWrite().getId()));
      }
      ReceiptWire.Receipt whole = evidence.build();
      return new ReceiptPart(
          statement, whole, (plain || !redacted) && Question.fitsFirstVersion(whole));
    }

    private ProvedState recording(ProvedState state) {
      return state.through(source -> new PageSource.Recording(source, cuts, this::keep));
    }

    private ProvedState keep(ProvedState other) {
      EngineWire.LightBlock header = other.header().canonical();
      grow(header);
      evidence.addOtherHeaders(header);
      return recording(other);
    }

    private void keep(ProvedPage page) {
      grow(page.proof());
      evidence.addPages(page.proof());
      plain &= page.isPlain();
    }

    private void grow(MessageLite more) {
      size += more.getSerializedSize();
      Limits.check("The receipt", size, "bytes of proofs or more", Limits.RECEIPT_PROOF_BYTES);
    }
  }
}
