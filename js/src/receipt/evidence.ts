import { create } from "@bufbuild/protobuf";
import { shardOf } from "../chain/shard.js";
import type { Trust } from "../chain/trust.js";
import type { Verdict } from "../chain/verdict.js";
import { equal } from "../encoding/bytes.js";
import { decode, encode } from "../encoding/protobuf.js";
import { demand } from "../errors.js";
import { type Receipt, ReceiptSchema } from "../generated/quorate/receipt_pb.js";
import { pageOfVersion1, pageOfVersion2 } from "./canonical-page.js";
import { type VerifiedPart, verifyPart } from "./part.js";
import type { PartStatement, Statement } from "./statement.js";

const MAX_EVIDENCE_BYTES = 32_000_000;
const MAX_OTHER_PARTS = 255;

export type Version = 1 | 2;

/** Works out what evidence proves, without a look at what its file says. */
export function verifyEvidence(
  evidence: Uint8Array,
  version: Version,
  trust: Trust,
  verdicts: readonly Verdict[],
): Statement {
  demand(evidence.length <= MAX_EVIDENCE_BYTES, "WELL_FORMED", "The evidence is larger than a receipt's may be.");
  const receipt = decode(ReceiptSchema, evidence);
  demand(receipt.others.length <= MAX_OTHER_PARTS, "WELL_FORMED", "The evidence has more parts than a receipt's may.");
  const first = verifyPart(receipt, trust, verdicts);
  const others = receipt.others.map((part) => verifyPart(part, trust, verdicts));
  const parts = [first, ...others];
  const statements = parts.map((part) => part.statement);

  demand(
    first.statement.kind !== "history" || !first.statement.elsewhere,
    "OWNED",
    "The history begins on a shard that did not have the key.",
  );
  demand(
    eachFollows(statements, isLaterShard) || eachFollows(statements, continuesHistory),
    "WELL_FORMED",
    "The parts of the receipt do not belong together.",
  );
  demand(fitsVersion(parts, version), "WELL_FORMED", `The evidence is not that of a receipt of version ${version}.`);

  const canonical = canonicalPart(first, version);
  canonical.others = others.map((part) => canonicalPart(part, version));
  demand(
    equal(encode(ReceiptSchema, canonical), evidence),
    "WELL_FORMED",
    "The evidence holds something that its proof does not need, so it was changed after it was made.",
  );
  return others.length === 0 ? first.statement : { kind: "shards", parts: statements };
}

function eachFollows(parts: readonly PartStatement[], follows: typeof isLaterShard): boolean {
  return parts.every((part, index) => {
    const previous = parts[index - 1];
    return previous === undefined || follows(part, previous);
  });
}

function isLaterShard(part: PartStatement, previous: PartStatement): boolean {
  return shardOf(previous.chain) > 0 && shardOf(part.chain) > shardOf(previous.chain);
}

function continuesHistory(part: PartStatement, previous: PartStatement): boolean {
  return (
    part.kind === "history" &&
    previous.kind === "history" &&
    part.key === previous.key &&
    part.recursive === previous.recursive &&
    part.beforePosition === undefined &&
    shardOf(part.chain) !== shardOf(previous.chain) &&
    shardOf(part.chain) === previous.earlier?.shard &&
    part.height === previous.earlier.height
  );
}

function fitsVersion(parts: readonly VerifiedPart[], version: Version): boolean {
  const pages = parts.flatMap((part) => part.pages);
  const needsVersion2 = parts.some((part) => !part.fitsVersion1) || pages.some((page) => page.withholdsRecords);
  return version === 1 ? !needsVersion2 : needsVersion2 || pages.some((page) => page.hasCursor);
}

/** Builds a part again from what its check has used. Anything else that the evidence holds makes the two differ. */
function canonicalPart(part: VerifiedPart, version: Version): Receipt {
  return create(ReceiptSchema, {
    handovers: part.handovers.map((header) => header.canonical()),
    header: part.header.canonical(),
    pages: part.pages.map(version === 1 ? pageOfVersion1 : pageOfVersion2),
    question: part.question,
    at: part.at,
    otherHeaders: part.otherHeaders.map((header) => header.canonical()),
  });
}
