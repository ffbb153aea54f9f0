import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import { equal, toBytes } from "../encoding/bytes.js";
import { OtherDocumentError } from "../errors.js";
import { Path } from "../state/path.js";
import { bytesOf, type NoValue, type Value } from "../state/value.js";
import type { StepResult } from "../state/writes.js";
import { type PartStatement, partsOf, type Statement } from "./statement.js";

/** A key that a receipt shows to hold a document, or only that document's hash and length. */
export interface DocumentHolder {
  readonly key: string;
  readonly holds: "document" | "digest";
}

/** What a key is left with. With `recursive`, the keys beneath it are left empty. */
type Effect = (Value | NoValue) & { readonly key: string; readonly recursive?: boolean };

export function findDocument(statement: Statement, document: Uint8Array): DocumentHolder {
  const digest = toBytes(`sha256:${hex.encode(sha256(document))}:${document.length}`);
  const holders = new Map<string, DocumentHolder>();
  for (const effect of effectsOf(partsOf(statement))) {
    const { key } = effect;
    const replaced = effect.recursive ? [...holders.keys()].filter((held) => isWithin(held, key)) : [key];
    for (const held of replaced) holders.delete(held);
    const value = bytesOf(effect);
    if (value && equal(value, document)) holders.set(key, { key, holds: "document" });
    if (value && equal(value, digest)) holders.set(key, { key, holds: "digest" });
  }
  const [holder] = holders.values();
  if (holder === undefined) throw new OtherDocumentError();
  return holder;
}

function isWithin(key: string, subtree: string): boolean {
  return Path.parse(subtree).contains(Path.parse(key));
}

/** In the order in which a later one replaces an earlier one. */
function effectsOf(parts: readonly PartStatement[]): Effect[] {
  return [
    ...parts.flatMap(ownEffects),
    ...parts.flatMap((part) => ("written" in part && part.written) || []),
    ...parts.flatMap((part) => (part.kind === "history" ? part.changes : [])).reverse(),
  ];
}

function ownEffects(part: PartStatement): readonly Effect[] {
  if (part.kind === "values" || part.kind === "listing") return part.values ?? [];
  if (part.kind === "write" && part.status === "applied") return part.results.flatMap(effectsOfStep);
  if (part.kind === "job" && part.job.out && !part.job.unwritten) return [{ ...part.job, key: part.job.out }];
  return [];
}

function effectsOfStep(step: StepResult): Effect[] {
  if (step.deleted !== undefined) return [{ key: step.deleted, recursive: step.recursive }];
  return step.key === undefined ? [] : [{ ...step, key: step.key }];
}
