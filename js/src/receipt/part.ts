import { create } from "@bufbuild/protobuf";
import { hex } from "@scure/base";
import { claimedHeader } from "../chain/light-block.js";
import type { Trust } from "../chain/trust.js";
import { ValidatorHistory } from "../chain/validator-history.js";
import { demandNotConvicted, demandRelated, type Verdict } from "../chain/verdict.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { quote } from "../encoding/quote.js";
import { formatMillis, formatNanos } from "../encoding/time.js";
import { demand } from "../errors.js";
import { LightBlockSchema } from "../generated/quorate/engine_pb.js";
import type { Receipt } from "../generated/quorate/receipt_pb.js";
import type { VerifiedPage } from "../trie/page.js";
import { PartEvidence } from "./part-evidence.js";
import { type Answer, answer } from "./questions.js";
import type { Basis, PartStatement } from "./statement.js";

/** What one part of a receipt proves, and the evidence that was used for that. */
export interface VerifiedPart {
  readonly statement: PartStatement;
  readonly question: Answer["question"];
  readonly at: bigint | undefined;
  readonly fitsVersion1: boolean;
  readonly header: VerifiedHeader;
  readonly handovers: readonly VerifiedHeader[];
  readonly otherHeaders: readonly VerifiedHeader[];
  readonly pages: readonly VerifiedPage[];
}

export function verifyPart(part: Receipt, trust: Trust, verdicts: readonly Verdict[]): VerifiedPart {
  const { at } = part;
  const { header, validators } = verifyHeaders(part, trust, verdicts);
  const evidence = new PartEvidence(part, validators, header);
  demand(at === undefined || part.question.case !== "write", "WELL_FORMED", "A write cannot be asked for by time.");
  const moment = at === undefined ? {} : proveMoment(header, evidence.stateAt(header.stateHeight + 1), at);
  const { fact, question, fitsVersion1 } = evidence.run(answer(header, part.question));
  return {
    statement: { ...basisOf(header), ...moment, ...fact },
    question,
    at,
    fitsVersion1: fitsVersion1 && at === undefined,
    header,
    handovers: validators.handovers,
    otherHeaders: evidence.otherHeaders,
    pages: evidence.pages,
  };
}

function verifyHeaders(part: Receipt, trust: Trust, verdicts: readonly Verdict[]) {
  const block = part.header ?? create(LightBlockSchema);
  const { chainId: chain, height } = claimedHeader(block);
  const root = trust.roots.find((root) => root.chain === chain);
  demand(
    root !== undefined,
    "SAME_CHAIN",
    `The receipt is of the chain ${quote(chain)}, which is not one that you trust.`,
  );

  // A receipt of a moment also rests on the header that follows its own.
  const newest = part.at === undefined ? height : height + 1n;
  const validators = new ValidatorHistory(root);
  validators.follow(part.handovers, newest);
  const header = validators.verify(block);
  for (const verdict of verdicts) demandRelated(verdict, chain);
  demandNotConvicted(verdicts, chain, Number(newest));
  header.demandKnownRules();
  return { header, validators };
}

function proveMoment(state: VerifiedHeader, next: VerifiedHeader, at: bigint): Pick<Basis, "at" | "nextTime"> {
  demand(
    state.stateTime <= at && at < next.stateTime,
    "ASKED_HEIGHT",
    `Block ${state.stateHeight} was not the newest one at the moment that the receipt names.`,
  );
  return { at: formatMillis(at), nextTime: formatNanos(next.time) };
}

function basisOf(header: VerifiedHeader): Basis {
  return {
    chain: header.chain,
    height: header.stateHeight,
    time: formatNanos(header.time),
    provedUnder: {
      header: header.height,
      hash: hex.encode(header.hash),
      root: hex.encode(header.root),
      signers: header.signers.length,
      validators: header.validators.members.length,
    },
  };
}
