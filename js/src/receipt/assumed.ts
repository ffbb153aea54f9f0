import { shardOf } from "../chain/shard.js";
import type { Trust } from "../chain/trust.js";
import type { Verdict } from "../chain/verdict.js";
import { partsOf, type Statement } from "./statement.js";

/** Says in plain sentences what a verified receipt still rests on, and what it does not show. */
export function assumedBy(statement: Statement, trust: Trust, verdicts: readonly Verdict[]): string[] {
  const parts = partsOf(statement);
  const isSharded = parts.some((part) => shardOf(part.chain) !== 0);
  const isConsulted = verdicts.some((verdict) => parts.some((part) => part.chain === verdict.chain));
  const unseen = isSharded ? trust.roots.filter((root) => parts.every((part) => part.chain !== root.chain)) : [];
  return [
    `The genesis that you gave is the real one. Compare its fingerprint, ${trust.fingerprint}, with one from a source of your own.`,
    `No group of validators with more than two thirds of the voting power${isSharded ? " of any shard" : ""} signed anything false.`,
    "The keys of those validators, and of any who came before them, have stayed secret since.",
    isConsulted
      ? "No verdict convicts those validators. The verdicts that you gave do not rule this receipt out, and were not themselves checked."
      : "No verdict convicts those validators. None about this chain was given, and none was looked for.",
    "The receipt speaks only of the blocks that it names, so the data may have changed since. Its times are by the validators' clocks.",
    ...(unseen.length > 0
      ? [`It says nothing of the keys on shard ${unseen.map((root) => shardOf(root.chain)).join(" or ")}.`]
      : []),
    ...(parts.length > 1
      ? ["Each shard's part is of that shard's own block, so the parts need not be of one moment."]
      : []),
  ];
}
