import type { KeyValue } from "../state/entries.js";
import type { History } from "../state/history.js";
import type { Job } from "../state/jobs.js";
import type { ListingTerms } from "../state/listing.js";
import type { AppliedWrite, RejectedWrite, StepResult, UnrecordedWrite } from "../state/writes.js";

/** What a receipt proves, with the same fields as its file. Hashes and keys are in hex, and times in ISO 8601. */
export type Statement = PartStatement | ShardsStatement;

/** Each part proves its keys at its own shard's height, and the parts are not of one moment. */
export interface ShardsStatement {
  readonly kind: "shards";
  readonly parts: readonly PartStatement[];
}

export type PartStatement = Basis & Fact;

/** The state of which a fact is proved. */
export interface Basis {
  readonly chain: string;
  /** For a write that ran, these two are those of its own block. */
  readonly height: number;
  readonly time: string;
  readonly provedUnder: {
    readonly header: number;
    readonly hash: string;
    readonly root: string;
    readonly signers: number;
    readonly validators: number;
  };
  /** If it is proved to be the last state at or before a moment: that moment, and the time of the next state. */
  readonly at?: string;
  readonly nextTime?: string;
}

export type Fact = ValuesFact | ListingFact | CountFact | HistoryFact | WriteFact | JobFact;

export interface ValuesFact {
  readonly kind: "values";
  readonly values: readonly KeyValue[];
}

export interface ListingFact extends ListingTerms {
  readonly kind: "listing";
  /** Each key's last name, or for a recursive listing its whole path. */
  readonly names: readonly string[];
  readonly values?: readonly KeyValue[];
}

export interface CountFact extends ListingTerms {
  readonly kind: "count";
  readonly count: number;
}

export interface HistoryFact extends History {
  readonly kind: "history";
  readonly key: string;
  readonly recursive: boolean;
  readonly fromHeight: number;
  readonly since?: string;
  readonly beforePosition?: number;
  readonly limit?: number;
}

export type WriteFact = { readonly kind: "write" } & (
  | UnrecordedWrite
  | (RejectedWrite & { readonly command: string })
  | (AppliedWrite & { readonly command: string; readonly results: readonly StepResult[] })
);

export interface JobFact {
  readonly kind: "job";
  readonly job: Job;
}

/** The parts of a statement, of which most have one. */
export function partsOf(statement: Statement): readonly PartStatement[] {
  return statement.kind === "shards" ? statement.parts : [statement];
}

/** The whole path of each key that a listing has. */
export function listedKeys({ key, recursive, names }: ListingFact): readonly string[] {
  return recursive || key === "/" ? names : names.map((name) => `${key}/${name}`);
}
