import { type FileContent, fieldsOf, parseJson } from "../encoding/json.js";
import { quote } from "../encoding/quote.js";
import { demand, UncheckableError } from "../errors.js";
import { shardOf } from "./shard.js";

/** What a verdict file says. It is not itself checked, which is safe because it can only cause more refusals. */
export interface Verdict {
  readonly chain: string;
  /** It is infinite for a verdict that convicts no quorum, since that rules out no header. */
  readonly firstFalseHeader: number;
}

export function parseVerdict(file: FileContent): Verdict {
  const { format, chain, kind, height } = fieldsOf(parseJson(file, "The verdict"));
  const isHeight = typeof height === "number" && Number.isSafeInteger(height) && height >= 0;
  if (format !== "quorate-verdict" || typeof chain !== "string" || typeof kind !== "string" || !isHeight) {
    throw new UncheckableError("The file that was given as a verdict is not one.");
  }
  if (kind === "fork") return { chain, firstFalseHeader: height };
  // A block's wrong outputs are first signed in the header after it.
  return { chain, firstFalseHeader: kind === "faulty-quorum" ? height + 1 : Number.POSITIVE_INFINITY };
}

/** A verdict about an unrelated chain is most likely the wrong file, and to ignore it would give false comfort. */
export function demandRelated(verdict: Verdict, chain: string): void {
  const [convicted, own] = [shardOf(verdict.chain), shardOf(chain)];
  const isOtherShard = convicted !== 0 && own !== 0 && convicted !== own;
  if (verdict.chain !== chain && !isOtherShard) {
    throw new UncheckableError(`The verdict is about the chain ${quote(verdict.chain)}, and not ${quote(chain)}.`);
  }
}

export function demandNotConvicted(verdicts: readonly Verdict[], chain: string, height: number): void {
  for (const verdict of verdicts) {
    demand(
      verdict.chain !== chain || height < verdict.firstFalseHeader,
      "NOT_CONVICTED",
      `This rests on the header of block ${height}, and a verdict says that the chain cannot be trusted from block ${verdict.firstFalseHeader} on.`,
    );
  }
}
