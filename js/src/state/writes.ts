import { hex } from "@scure/base";
import { merkleRoot } from "../chain/merkle.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { equal, NO_BYTES, toNumber } from "../encoding/bytes.js";
import { decode } from "../encoding/protobuf.js";
import { formatMillis, NANOS_PER_SECOND } from "../encoding/time.js";
import { InputError } from "../errors.js";
import {
  HeadSchema,
  type Outcome,
  OutcomeSchema,
  OutcomesSchema,
  type TxRecord,
  TxRecordSchema,
} from "../generated/quorate/state_pb.js";
import type { Command, Statement } from "../generated/quorate/transaction_pb.js";
import type { AttachmentRule } from "../trie/page.js";
import { type Failure, toFailure } from "./failure.js";
import { type Reading, readLeaf, readMessage } from "./reading.js";
import { systemKey } from "./system-keys.js";
import { toValue, toValueOrDeletion, type Value, type ValueOrDeletion } from "./value.js";
import type { WriteId } from "./write-id.js";

/** A write that has no record. Only `never` shows that it did not run and never will. */
export interface UnrecordedWrite {
  readonly id: string;
  readonly status: "never" | "not yet" | "too long ago";
}

export interface RecordedWrite {
  readonly id: string;
  /** The block that ran it, and that block's time. */
  readonly height: number;
  readonly time: string;
  readonly signer: string;
  /** If it repeated a request id: the block that first ran the request, and had this outcome. */
  readonly firstHeight?: number;
  /** If it called user functions: which code ran, the fuel that it used, and what the functions wrote. */
  readonly functions?: readonly { readonly name: string; readonly hash: string }[];
  readonly fuel?: number;
  readonly written?: readonly (ValueOrDeletion & { readonly key: string })[];
}

export interface AppliedWrite extends RecordedWrite {
  readonly status: "applied";
  /** It is `else` if a condition did not hold. */
  readonly branch: "then" | "else";
}

export interface RejectedWrite extends RecordedWrite {
  readonly status: "rejected";
  readonly failure: Failure;
}

/** What one step yielded. A put has its `key`, and a deletion, whose value is its count, has its key as `deleted`. */
export type StepResult = Value & {
  readonly key?: string;
  readonly deleted?: string;
  readonly recursive?: boolean;
  readonly deployed?: string;
};

/** The record of an envelope that ran, and the outcome of one of its commands. */
export interface Recorded {
  readonly record: TxRecord;
  readonly outcome: Outcome;
}

/** Reads what had become of a write by a state. */
export function* readFate(state: VerifiedHeader, id: WriteId): Reading<Recorded | UnrecordedWrite> {
  const leaf = yield* readLeaf(state, systemKey.envelope(id), withOutcomes);
  if (leaf === undefined) return yield* readUnrecorded(state, id);
  const outcome = decode(OutcomesSchema, leaf.attachment ?? NO_BYTES).outcomes[id.command];
  if (outcome === undefined) throw new InputError(`The envelope of ${id} has no command ${id.command}.`);
  return { record: decode(TxRecordSchema, leaf.record), outcome: decode(OutcomeSchema, outcome) };
}

const withOutcomes: AttachmentRule = (record) => (content) =>
  equal(merkleRoot(decode(OutcomesSchema, content).outcomes), decode(TxRecordSchema, record).outcomes);

/** Says what it means that a state has no record of a write. */
export function* readUnrecorded(state: VerifiedHeader, id: WriteId): Reading<UnrecordedWrite> {
  const head = yield* readMessage(state, systemKey.head, HeadSchema);
  if (id.expiry <= (head?.droppedExpiry ?? 0n)) return { id: String(id), status: "too long ago" };
  return { id: String(id), status: state.time > id.expiry * NANOS_PER_SECOND ? "never" : "not yet" };
}

export function describeOutcome(id: WriteId, record: TxRecord, outcome: Outcome): AppliedWrite | RejectedWrite {
  const { firstHeight, functions, writes } = outcome;
  const recorded: RecordedWrite = {
    id: String(id),
    height: toNumber(record.height),
    time: formatMillis(record.time),
    signer: hex.encode(record.signer),
    ...(firstHeight > 0n && { firstHeight: toNumber(firstHeight) }),
    ...(functions.length > 0 && {
      functions: functions.map(({ name, code }) => ({ name, hash: hex.encode(code) })),
      fuel: toNumber(outcome.fuel),
    }),
    ...(writes && { written: writes.writes.map(({ key, value }) => ({ key, ...toValueOrDeletion(value) })) }),
  };
  return outcome.code === 0
    ? { ...recorded, status: "applied", branch: outcome.otherwise ? "else" : "then" }
    : { ...recorded, status: "rejected", failure: toFailure(outcome) };
}

/** Pairs the steps that ran with the values that they yielded, from the end. */
export function stepResults(command: Command, { otherwise, values }: Outcome): StepResult[] {
  const statements = otherwise ? command.otherwise : command.then;
  return statements.flatMap((statement, index) => {
    const yielded = values[index + values.length - statements.length];
    return yielded ? [stepResult(statement, yielded)] : [];
  });
}

function stepResult({ kind }: Statement, yielded: Uint8Array): StepResult {
  switch (kind.case) {
    case "put": {
      // An outcome does not repeat a literal, since the command has it.
      const source = kind.value.value?.kind;
      return { key: kind.value.key, ...toValue(source?.case === "literal" ? source.value : yielded) };
    }
    case "delete":
      return { deleted: kind.value.key, recursive: kind.value.recursive, ...toValue(yielded) };
    case "deploy":
    case "deployUploaded":
      return { deployed: kind.value.name, ...toValue(yielded) };
    default:
      return toValue(yielded);
  }
}
