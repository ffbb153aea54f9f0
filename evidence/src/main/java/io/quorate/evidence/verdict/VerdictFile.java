package io.quorate.evidence.verdict;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.evidence.EvidenceFile;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.VoteRule;
import io.quorate.protocol.dispute.EvidenceCodec;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.light.Trust;
import java.io.IOException;
import java.io.OutputStream;

/**
 * A verdict as it travels: its findings, and the evidence from which they must follow. Until {@link
 * #verify}, it is only somebody's word.
 */
public record VerdictFile(JsonNode summary, Bytes evidence) {
  private static final EvidenceFile.Form FORM = new EvidenceFile.Form("verdict", 1);

  /**
   * Only a verdict on a job has this version, so that the first release can still check all others.
   */
  private static final EvidenceFile.Form SECOND_FORM = new EvidenceFile.Form("verdict", 2);

  public static VerdictFile of(Verdict verdict) {
    return new VerdictFile(verdict.summary(), EvidenceCodec.encode(verdict.evidence()));
  }

  public static VerdictFile parse(JsonNode json) {
    EvidenceFile sealed =
        EvidenceFile.parse(
            json,
            json.has("job") || json.path("version").asLong() > SECOND_FORM.version()
                ? SECOND_FORM
                : FORM);
    return new VerdictFile(sealed.summary(), sealed.evidence());
  }

  /** Returns the digest by which a new chain's genesis names this verdict. */
  public Hash digest() {
    return Hash.of(evidence);
  }

  /** Returns the chain that the evidence says it is about. */
  public String chainId() {
    return Verdict.chainOf(EvidenceCodec.decode(evidence));
  }

  /**
   * Reaches the verdict again, and throws {@link VerificationException} unless it is the one
   * stated.
   */
  public Verdict verify(Trust trust) {
    try {
      return reachAgain(trust);
    } catch (VerificationException differs) {
      // A verdict that was given before votes were judged as the engine does may name fewer
      // signers.
      return CheckedEvidence.attempt(() -> reachAgain(trust.judgingVotesBy(VoteRule.STRICT)))
          .orElseThrow(() -> differs);
    }
  }

  private Verdict reachAgain(Trust trust) {
    Verdict verdict = Verdict.reach(trust, EvidenceCodec.decode(evidence), anyone -> true);
    new EvidenceFile(summary, evidence).checkStates(verdict.summary(), FORM);
    return verdict;
  }

  public JsonNode toJson() {
    return new EvidenceFile(summary, evidence).toJson(summary.has("job") ? SECOND_FORM : FORM);
  }

  public void writeTo(OutputStream out) throws IOException {
    Json.write(toJson(), out);
  }
}
