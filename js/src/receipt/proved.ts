/** Says in plain sentences what a statement proves. Whatever a user chose is quoted, and no text is cut short. */

import { sha256 } from "@noble/hashes/sha2.js";
import { base64, hex } from "@scure/base";
import { shardOf } from "../chain/shard.js";
import { escapeInvisible, quote } from "../encoding/quote.js";
import type { KeyValue } from "../state/entries.js";
import { reasonFor } from "../state/failure.js";
import type { Change } from "../state/history.js";
import type { Job } from "../state/jobs.js";
import type { ListingTerms } from "../state/listing.js";
import type { NoValue, Value } from "../state/value.js";
import type { RecordedWrite, StepResult } from "../state/writes.js";
import type { DocumentHolder } from "./document.js";
import { type Basis, type HistoryFact, listedKeys, type PartStatement, type WriteFact } from "./statement.js";

export function provedBy(part: PartStatement): string[] {
  return [...factSentences(part), ...momentSentences(part), signatureSentence(part)];
}

export function documentSentence({ key, holds }: DocumentHolder): string {
  return holds === "document"
    ? `The value shown for ${quote(key)} is exactly your document.`
    : `The value shown for ${quote(key)} is the SHA-256 hash and the length of your document, which no other document has.`;
}

function factSentences(part: PartStatement): string[] {
  const when = `After block ${part.height} (${part.time})`;
  switch (part.kind) {
    case "values":
      return part.values.map((value) => `${when}, ${holding(value)}.`);
    case "listing": {
      const keys = listedKeys(part);
      const rows = part.values?.map(holding) ?? keys.map((key) => `one is ${quote(key)}`);
      return [`${when}, ${tally(part, keys.length)}.`, ...rows.map((row) => `Of those keys, ${row}.`)];
    }
    case "count":
      return [`${when}, ${tally(part, part.count)}.`];
    case "history":
      return historySentences(part);
    case "write":
      return writeSentences(part);
    case "job":
      return jobSentences(part.job, part.height);
  }
}

function momentSentences({ at, height, nextTime }: Basis): string[] {
  return at ? [`At ${at}, block ${height} was the newest one. The next came at ${nextTime}.`] : [];
}

function signatureSentence({ chain, provedUnder: { header, signers, validators } }: Basis): string {
  return `The chain ${quote(chain)} had ${plural(validators, "validator")}, and ${signers} signed for this in block ${header}, with more than two thirds of the voting power.`;
}

function holding(entry: KeyValue): string {
  return entry.absent
    ? `${quote(entry.key)} had no value`
    : `${quote(entry.key)} held ${shown(entry)}, which was written in block ${entry.writtenAt}`;
}

function tally(terms: ListingTerms & Basis, count: number): string {
  const { key, recursive, from, to, after, through, reverse, limit } = terms;
  const bounds = [
    from && `from the name ${quote(from)} on`,
    to && `before the name ${quote(to)}`,
    after && `${reverse ? "before" : "after"} the key ${quote(after)}`,
    through && `${reverse ? "down" : "up"} to and with the key ${quote(through)}`,
  ].filter(Boolean);
  const place = `${recursive ? "at any depth" : "directly"} beneath ${quote(key)}${onShard(terms, key)}`;
  const scope = bounds.length === 0 ? place : `${place}, counting only those ${bounds.join(" and ")}`;
  const amount = `there ${count === 1 ? "was" : "were"} ${count === limit ? "at least" : "exactly"} ${plural(count, "key")}`;
  const cut =
    count === limit ? `. The receipt covers the ${reverse ? "last" : "first"} ${count}, and there may be more` : "";
  return `${amount} ${scope}${cut}`;
}

/** Each shard has only a part of the root. */
function onShard({ chain }: Basis, key: string): string {
  return key === "/" && shardOf(chain) !== 0 ? ` on shard ${shardOf(chain)} alone` : "";
}

function historySentences(history: Basis & HistoryFact): string[] {
  const { key, recursive, fromHeight, height, since, beforePosition, limit, changes, earlier } = history;
  const subject = recursive ? `${quote(key)} and the keys beneath it${onShard(history, key)}` : quote(key);
  const end =
    beforePosition === undefined ? "" : `, counting in that block only those before position ${beforePosition}`;
  const hasMoved = earlier !== undefined && earlier.shard !== shardOf(history.chain);
  const span = `${hasMoved ? "from its last arrival on this shard" : `from block ${fromHeight}`} to block ${height}${end}`;
  const amount = plural(changes.length, "change");
  const isCut = changes.length === limit;
  return [
    isCut
      ? `The receipt has the newest ${amount} to ${subject} ${span}. None between them is missing, but there may be older ones.`
      : `This chain made exactly ${amount} to ${subject} ${span}.`,
    ...changes.map(changeSentence),
    ...(since ? [`Every block before block ${fromHeight} is from before ${since}.`] : []),
    ...(earlier && !isCut
      ? [`Any older change is in or before block ${earlier.height}${ofShard(earlier.shard)}.`]
      : []),
    ...(history.elsewhere ? [`After block ${height}, the key was moving or was on another shard.`] : []),
  ];
}

function ofShard(shard: number): string {
  return shard === 0 ? "" : ` of shard ${shard}`;
}

function changeSentence(change: Change): string {
  const writer = change.signer === null ? "an unsigned write" : `the signer ${change.signer}`;
  return `In block ${change.height} (${change.time}), ${writer} ${leaving(change)}.`;
}

function leaving(change: (Value | NoValue) & { key: string; deleted?: true }): string {
  return change.deleted ? `deleted ${quote(change.key)}` : `set ${quote(change.key)} to ${shown(change)}`;
}

function writeSentences(write: Basis & WriteFact): string[] {
  const subject = `The write ${write.id}`;
  switch (write.status) {
    case "never":
      return [`${subject} never ran on this chain, and never will, because it has expired.`];
    case "not yet":
      return [`${subject} had not run by block ${write.height} (${write.time}). It could still run after that.`];
    case "too long ago":
      return [`${subject} is older than the records that the chain keeps, so this does not show whether it ran.`];
    case "rejected":
      return [
        `${subject} was rejected in block ${write.height}, which came after ${write.time}. It changed nothing, because ${reasonFor(write.failure)}.`,
        ...recordSentences(write),
      ];
    case "applied":
      return [
        `${subject} was applied in block ${write.height}, which came after ${write.time}.`,
        ...recordSentences(write),
        ...(write.branch === "else" ? ['A condition did not hold, so only the steps after "else" ran, if any.'] : []),
        ...write.results.map(stepSentence),
        ...(write.written ?? []).map((change) => `Its functions ${leaving(change)}.`),
      ];
  }
}

function recordSentences({
  signer,
  command,
  firstHeight,
  functions = [],
}: RecordedWrite & { command: string }): string[] {
  return [
    // A command's text has its values in quotes already.
    `The signer ${signer} signed this command: ${escapeInvisible(command)}`,
    ...(firstHeight
      ? [`It repeated a request that first ran in block ${firstHeight}, so it got that outcome and had no new effect.`]
      : []),
    ...functions.map(({ name, hash }) => `It called the function ${quote(name)}, whose code has the hash ${hash}.`),
  ];
}

function stepSentence(step: StepResult): string {
  if (step.key !== undefined) return `It set ${quote(step.key)} to ${shown(step)}.`;
  if (step.deployed !== undefined) return `It deployed the function ${quote(step.deployed)}.`;
  if (step.deleted === undefined) return `The result of a step was ${shown(step)}.`;
  const subtree = step.recursive ? " and all beneath it" : "";
  return `It deleted ${quote(step.deleted)}${subtree}, and the count of what it removed was ${shown(step)}.`;
}

function jobSentences(job: Job, height: number): string[] {
  return [
    `At ${job.submittedAt}, the signer ${job.signer} submitted the job ${quote(job.id)} with this call: ${escapeInvisible(job.call)}`,
    `The job is for the code with the hash ${job.code}, on the data as it stood after block ${job.input}.`,
    ...(job.argumentHashes ?? []).map((hash, index) => `Its argument ${index + 1} had the SHA-256 hash ${hash}.`),
    ...jobEndSentences(job, height),
  ];
}

function jobEndSentences(job: Job, height: number): string[] {
  const when = `in block ${job.endedHeight} (${job.endedAt})`;
  if (job.status === "pending") return [`It had not ended by block ${height}. Its deadline is ${job.deadline}.`];
  if (job.failure) return [`It failed ${when}, because ${reasonFor(job.failure)}.`];
  if (job.status !== "done") return [`It ended as ${job.status} ${when}, without a result.`];
  const done = `It was done ${when}, with the result ${shown(job)}.`;
  if (job.out === undefined) return [done];
  return job.unwritten
    ? [done, `That result was not stored at ${quote(job.out)}, because ${reasonFor({ code: job.unwritten })}.`]
    : [done, `That result was stored at ${quote(job.out)}.`];
}

function shown({ value, valueBase64 }: Value | NoValue): string {
  if (value !== undefined) return quote(value);
  const bytes = base64.decode(valueBase64 ?? "");
  return `${plural(bytes.length, "byte")} that are not text, with the SHA-256 hash ${hex.encode(sha256(bytes))}`;
}

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
