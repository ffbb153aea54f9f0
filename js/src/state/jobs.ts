import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { equal, fromBigEndian, toNumber } from "../encoding/bytes.js";
import { decode } from "../encoding/protobuf.js";
import { formatMillis } from "../encoding/time.js";
import { demand } from "../errors.js";
import { type Job as JobRecord, JobSchema, OutcomeSchema } from "../generated/quorate/job_pb.js";
import { BlobSchema } from "../generated/quorate/state_pb.js";
import { ExpressionSchema } from "../generated/quorate/transaction_pb.js";
import type { AttachmentRule } from "../trie/page.js";
import { expressionText } from "./command-text.js";
import { type Failure, toFailure } from "./failure.js";
import { type Reading, readLeaf, readLeaves, readMessage, trieOf } from "./reading.js";
import { rangeOfTable, systemKey, Table } from "./system-keys.js";
import { type NoValue, toValue, type Value } from "./value.js";
import type { WriteId } from "./write-id.js";

const STATUSES = ["pending", "done", "failed", "cancelled", "expired"] as const;

type JobOutcome = (Value | NoValue) & {
  readonly fuel?: number;
  readonly failure?: Failure;
  readonly argumentHashes?: readonly string[];
};

/** A job. One that is done has its result as its value. */
export type Job = JobOutcome & {
  readonly id: string;
  readonly status: (typeof STATUSES)[number];
  readonly signer: string;
  readonly function: string;
  /** The hash of the module that runs. */
  readonly code: string;
  readonly call: string;
  /** The height and the root of the state that it reads. */
  readonly input: number;
  readonly inputRoot: string;
  readonly submittedAt: string;
  readonly deadline: string;
  readonly fuelLimit: number;
  /** The key for its result. */
  readonly out?: string;
  readonly endedHeight?: number;
  readonly endedAt?: string;
  /** If its result could not be stored at that key: the code of that failure. */
  readonly unwritten?: number;
};

/** Gives nothing if the state has no such job. */
export function* readJob(state: VerifiedHeader, id: WriteId): Reading<Job | undefined> {
  const number = yield* readLeaf(state, systemKey.jobNumber(id));
  const record = number && (yield* readMessage(state, systemKey.job(fromBigEndian(number.record)), JobSchema));
  return record && (yield* describeJob(state, record));
}

/** Gives the newest job first. */
export function* readNewestJobs(state: VerifiedHeader, limit: number | undefined): Reading<Job[]> {
  const leaves = yield* readLeaves(trieOf(state), [rangeOfTable(Table.jobs)], "records", { reverse: true, limit });
  const jobs: Job[] = [];
  for (const { record } of leaves) jobs.push(yield* describeJob(state, decode(JobSchema, record)));
  return jobs;
}

/** Reads the call and the outcome of which a job's record has only the hashes. */
function* describeJob(state: VerifiedHeader, record: JobRecord): Reading<Job> {
  const { definition, unwritten } = record;
  const status = STATUSES[record.status];
  demand(definition !== undefined && status !== undefined, "WELL_FORMED", "The record of a job is damaged.");
  const call = yield* readBlob(state, systemKey.jobCall(definition.number), definition.call);
  return {
    id: definition.id,
    status,
    signer: hex.encode(definition.signer),
    function: definition.function,
    code: hex.encode(definition.code),
    call: expressionText(decode(ExpressionSchema, call)),
    input: toNumber(definition.inputHeight),
    inputRoot: hex.encode(definition.inputRoot),
    submittedAt: formatMillis(definition.time),
    deadline: formatMillis(definition.deadline),
    fuelLimit: toNumber(definition.fuel),
    ...(definition.out && { out: definition.out }),
    ...(status !== "pending" && { endedHeight: toNumber(record.endedHeight), endedAt: formatMillis(record.endedTime) }),
    ...(unwritten !== 0 && { unwritten }),
    ...(yield* readJobOutcome(state, definition.number, record)),
  };
}

function* readJobOutcome(state: VerifiedHeader, number: bigint, record: JobRecord): Reading<JobOutcome> {
  if (record.outcome.length === 0) return {};
  const outcome = decode(OutcomeSchema, yield* readBlob(state, systemKey.jobOutcome(number), record.outcome));
  return {
    fuel: toNumber(record.fuel),
    ...(outcome.code === 0 ? toValue(outcome.result) : { failure: toFailure(outcome) }),
    argumentHashes: outcome.arguments.map((hash) => hex.encode(hash)),
  };
}

function* readBlob(state: VerifiedHeader, key: Uint8Array, hash: Uint8Array): Reading<Uint8Array> {
  const content = (yield* readLeaf(state, key, withBlob))?.attachment;
  demand(
    content !== undefined && equal(sha256(content), hash),
    "ATTACHMENT",
    "The call or the outcome of a job is not the one that its record names.",
  );
  return content;
}

const withBlob: AttachmentRule = (record) => {
  const { hash, size } = decode(BlobSchema, record);
  return (content) => content.length === size && equal(sha256(content), hash);
};
