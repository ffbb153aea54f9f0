import type { MessageInitShape } from "@bufbuild/protobuf";
import { sha256 } from "@noble/hashes/sha2.js";
import { leadsToRoot } from "../chain/merkle.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { equal } from "../encoding/bytes.js";
import { decode } from "../encoding/protobuf.js";
import { formatMillis } from "../encoding/time.js";
import { demand, RefusedError } from "../errors.js";
import type * as wire from "../generated/quorate/receipt_pb.js";
import { type Outcome, OutcomeSchema, TxRecordSchema } from "../generated/quorate/state_pb.js";
import { type Command, CommandSchema } from "../generated/quorate/transaction_pb.js";
import { commandText } from "../state/command-text.js";
import { readValues, toKeyValue } from "../state/entries.js";
import { readHistory } from "../state/history.js";
import { readJob } from "../state/jobs.js";
import { parseLimit } from "../state/limit.js";
import { Listing } from "../state/listing.js";
import { Path } from "../state/path.js";
import { type Reading, readMessage } from "../state/reading.js";
import { systemKey } from "../state/system-keys.js";
import { WriteId } from "../state/write-id.js";
import { describeOutcome, readUnrecorded, stepResults } from "../state/writes.js";
import type { Fact } from "./statement.js";

const STATEMENTS_OF_RULES_2 = new Set<string | undefined>([
  "grantCall",
  "revokeCall",
  "uploadPart",
  "deployUploaded",
  "submitJob",
  "cancelJob",
  "voteOnJob",
]);

export interface Answer {
  readonly fact: Fact;
  /** The question in its canonical form. */
  readonly question: MessageInitShape<typeof wire.ReceiptSchema>["question"];
  /** Whether the first version of receipts can ask it, and state its answer. */
  readonly fitsVersion1: boolean;
}

export function answer(state: VerifiedHeader, question: wire.Receipt["question"]): Reading<Answer> {
  switch (question.case) {
    case "values":
      return answerValues(state, question.value);
    case "listing":
      return answerListing(state, question.value);
    case "count":
      return answerCount(state, question.value);
    case "history":
      return answerHistory(state, question.value);
    case "write":
      return answerWrite(state, question.value);
    case "job":
      return answerJob(state, WriteId.parse(question.value));
    case undefined:
      throw new RefusedError("WELL_FORMED", "The evidence does not say what it is evidence of.");
  }
}

function* answerValues(state: VerifiedHeader, { keys }: wire.Values): Reading<Answer> {
  const paths = keys.map(Path.parse);
  return {
    fact: { kind: "values", values: yield* readValues(state, paths) },
    question: { case: "values", value: { keys: paths.map(String) } },
    fitsVersion1: true,
  };
}

function* answerListing(state: VerifiedHeader, asked: wire.Listing): Reading<Answer> {
  const listing = new Listing(asked.key, asked);
  const { key, recursive, ...options } = listing.terms;
  const entries = asked.values ? yield* listing.entries(state) : undefined;
  const paths = entries?.map((entry) => Path.parse(entry.key)) ?? (yield* listing.paths(state));
  return {
    fact: {
      kind: "listing",
      ...listing.terms,
      names: paths.map((path) => (recursive ? String(path) : path.name)),
      ...(entries && { values: entries.map((entry) => toKeyValue(entry.key, entry)) }),
    },
    question: { case: "listing", value: { key, recursive, ...options, values: asked.values } },
    fitsVersion1: !asked.values && Object.keys(options).length === 0,
  };
}

function* answerCount(state: VerifiedHeader, asked: wire.Listing): Reading<Answer> {
  const listing = new Listing(asked.key, asked);
  return {
    fact: { kind: "count", ...listing.terms, count: yield* listing.count(state) },
    question: { case: "count", value: listing.terms },
    fitsVersion1: false,
  };
}

function* answerHistory(state: VerifiedHeader, asked: wire.History): Reading<Answer> {
  const { recursive, since, beforePosition } = asked;
  const path = Path.parse(asked.key);
  const limit = parseLimit(asked.limit);
  const fromHeight = Number(asked.fromHeight);
  demand(fromHeight >= 1, "WELL_FORMED", "A history cannot begin before block 1.");
  const history = yield* readHistory(state, { path, recursive, fromHeight, since, beforePosition, limit });
  return {
    fact: {
      kind: "history",
      key: String(path),
      recursive,
      fromHeight,
      ...(since !== undefined && { since: formatMillis(since) }),
      ...(beforePosition !== undefined && { beforePosition }),
      ...(limit !== undefined && { limit }),
      ...history,
    },
    question: { case: "history", value: { ...asked, key: String(path), limit: limit ?? 0 } },
    fitsVersion1: false,
  };
}

function* answerWrite(state: VerifiedHeader, asked: wire.Write): Reading<Answer> {
  const id = WriteId.parse(asked.id);
  const record = yield* readMessage(state, systemKey.envelope(id), TxRecordSchema);
  if (record === undefined) {
    return {
      fact: { kind: "write", ...(yield* readUnrecorded(state, id)) },
      question: { case: "write", value: { id: String(id) } },
      fitsVersion1: true,
    };
  }

  demand(
    leadsToRoot(asked.outcome, { position: id.command, count: record.commands, path: asked.path }, record.outcomes),
    "ATTACHMENT",
    "The outcome is not the one that the chain recorded for this write.",
  );
  const outcome = decode(OutcomeSchema, asked.outcome);
  demand(equal(sha256(asked.command), outcome.commandHash), "ATTACHMENT", "The command is not the one that ran.");
  const command = decode(CommandSchema, asked.command);
  const write = { kind: "write", ...describeOutcome(id, record, outcome), command: commandText(command) } as const;
  return {
    fact: write.status === "applied" ? { ...write, results: stepResults(command, outcome) } : write,
    question: { case: "write", value: { ...asked, id: String(id) } },
    fitsVersion1: !needsRules2(command, outcome),
  };
}

function needsRules2(command: Command, outcome: Outcome): boolean {
  return (
    outcome.writes !== undefined ||
    command.lent.length > 0 ||
    [...command.then, ...command.otherwise].some(({ kind }) => STATEMENTS_OF_RULES_2.has(kind.case))
  );
}

function* answerJob(state: VerifiedHeader, id: WriteId): Reading<Answer> {
  const job = yield* readJob(state, id);
  demand(job !== undefined, "WELL_FORMED", "The evidence shows no job with that id.");
  return { fact: { kind: "job", job }, question: { case: "job", value: String(id) }, fitsVersion1: false };
}
