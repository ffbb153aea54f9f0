import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import type { Trust } from "../chain/trust.js";
import { parseVerdict } from "../chain/verdict.js";
import { fromBase64, toBytes } from "../encoding/bytes.js";
import { differingField, type FileContent, fieldsOf, parseExactJson } from "../encoding/json.js";
import { quote } from "../encoding/quote.js";
import { demand, InputError, RefusedError, UncheckableError } from "../errors.js";
import { assumedBy } from "./assumed.js";
import { findDocument } from "./document.js";
import { verifyEvidence } from "./evidence.js";
import { demandAgreement } from "./gateway-answer.js";
import { documentSentence, provedBy } from "./proved.js";
import { partsOf, type Statement } from "./statement.js";

export interface VerifyOptions {
  readonly trust: Trust;
  /** Verdict files. They are not themselves checked, since a verdict can only make the verifier refuse more. */
  readonly verdicts?: readonly FileContent[];
  /** A document that the receipt must be of. */
  readonly document?: FileContent;
}

declare const verified: unique symbol;

/** Only `verifyReceipt` gives one, so a parsed file cannot pass for it. */
export interface VerifiedReceipt {
  readonly [verified]: true;
  readonly statement: Statement;
  /** Plain sentences that say what the receipt proves, and what that still rests on. */
  readonly proved: readonly string[];
  readonly assumed: readonly string[];
}

/**
 * Checks a receipt, or a gateway's answer that holds one. It uses no network and no clock.
 *
 * @throws {RefusedError} if the receipt breaks a rule.
 * @throws {UncheckableError} if the file is no receipt, or needs a newer release.
 */
export function verifyReceipt(file: FileContent, options: VerifyOptions): VerifiedReceipt {
  try {
    return check(file, options);
  } catch (error) {
    if (error instanceof RefusedError || error instanceof UncheckableError) throw error;
    // In a receipt, a malformed key or id is the fault of the evidence and not of the caller.
    if (error instanceof InputError) throw new RefusedError("WELL_FORMED", error.message);
    throw new UncheckableError("The file could not be checked. It may be too large or too deeply nested.", {
      cause: error,
    });
  }
}

function check(file: FileContent, options: VerifyOptions): VerifiedReceipt {
  const { trust, document } = options;
  const verdicts = (options.verdicts ?? []).map(parseVerdict);
  const outer = fieldsOf(parseExactJson(file, "The receipt"));
  const isGatewayAnswer = outer.format === undefined;
  const { format, version, digest, evidence, ...claimed } = isGatewayAnswer ? fieldsOf(outer.receipt) : outer;
  if (format !== "quorate-receipt") throw new UncheckableError("The file is not a Quorate receipt.");
  if (!Number.isInteger(version)) throw new UncheckableError("The receipt's version must be a whole number, as in 2.");
  if (version !== 1 && version !== 2) {
    throw new UncheckableError("The receipt is not of version 1 or 2, which this release knows. Use a newer release.");
  }

  const statement = verifyEvidence(decodeEvidence(evidence, digest), version, trust, verdicts);
  const difference = differingField(claimed, fieldsOf(statement));
  if (difference !== undefined) {
    throw new RefusedError(
      "FOLLOWS_FROM_EVIDENCE",
      `The receipt's ${quote(difference)} is not what its evidence proves.`,
    );
  }
  if (isGatewayAnswer) demandAgreement(outer, statement, version);

  const proved: readonly string[] = [
    ...partsOf(statement).flatMap(provedBy),
    ...(document === undefined ? [] : [documentSentence(findDocument(statement, toBytes(document)))]),
  ];
  const assumed: readonly string[] = assumedBy(statement, trust, verdicts);
  return { statement, proved, assumed } as VerifiedReceipt;
}

function decodeEvidence(evidence: unknown, digest: unknown): Uint8Array {
  const bytes = fromBase64(evidence);
  demand(
    bytes !== undefined && digest === hex.encode(sha256(bytes)),
    "FOLLOWS_FROM_EVIDENCE",
    "The receipt's evidence is missing or damaged, or does not match its digest.",
  );
  return bytes;
}
