import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { equal, fromBigEndian, join, toNumber } from "../encoding/bytes.js";
import { decode } from "../encoding/protobuf.js";
import { formatMillis } from "../encoding/time.js";
import { demand } from "../errors.js";
import { type Location, LocationSchema } from "../generated/quorate/shard_pb.js";
import { ChangeSchema, HeadSchema, RemovalSchema } from "../generated/quorate/state_pb.js";
import type { AttachmentRule, Trie, VerifiedLeaf } from "../trie/page.js";
import { type Range, rangeOfKey } from "../trie/range.js";
import { isServedBy } from "./ownership.js";
import { Path } from "./path.js";
import { parsePathRecord } from "./path-record.js";
import { type Reading, readKeys, readLeaf, readLeaves, readMessage, stateAt, trieOf } from "./reading.js";
import { systemKey } from "./system-keys.js";
import { toValueOrDeletion, type ValueOrDeletion } from "./value.js";
import { WriteId } from "./write-id.js";

/** The key of a change is that of its path, and then its position in the block. */
const POSITION_BYTES = 4;

export interface HistoryQuestion {
  readonly path: Path;
  readonly recursive: boolean;
  /** The lowest block whose changes are wanted. */
  readonly fromHeight: number;
  /** In milliseconds since 1970. The first block must be the first one from this moment on. */
  readonly since?: bigint;
  /** Of the state's own block, only the changes before this position are wanted. */
  readonly beforePosition?: number;
  readonly limit?: number;
}

export type Change = ValueOrDeletion & {
  readonly height: number;
  readonly position: number;
  readonly time: string;
  readonly key: string;
  /** These two are null for plain text, which nobody signs. */
  readonly signer: string | null;
  readonly id: string | null;
};

/** A state from which a history can go on. The shard is 0 on a chain without shards. */
export interface Earlier {
  readonly shard: number;
  readonly height: number;
}

export interface History {
  /** Newest first. */
  readonly changes: readonly Change[];
  /** It is missing if there can be no earlier change. */
  readonly earlier?: Earlier;
  /** The directory was moving or was another shard's, so newer changes may lie there. */
  readonly elsewhere?: true;
}

/** Each state says when a key last changed, so following that trail back cannot miss a change. */
export function* readHistory(state: VerifiedHeader, question: HistoryQuestion): Reading<History> {
  const { path, fromHeight, since, limit = Number.POSITIVE_INFINITY } = question;
  const { shard, stateHeight: newest } = state;
  yield* proveStart(state, question);

  const hasLocation = shard !== 0 && !path.isRoot;
  const location = hasLocation ? yield* readMessage(state, systemKey.location(path), LocationSchema) : undefined;
  const arrival = toNumber(location?.height ?? 0n);
  const changes: Change[] = [];
  const endWith = (earlier: Earlier): History => ({
    changes,
    ...(earlier.height > 0 && { earlier }),
    ...(hasLocation && !isServedBy(location, shard) && { elsewhere: true }),
  });

  let height = newest <= fromHeight ? newest : yield* lastChange(state, question);
  while (height >= fromHeight && height >= arrival) {
    const block = yield* stateAt(height);
    const beforePosition = height === newest ? question.beforePosition : undefined;
    for (const leaf of yield* changesOfBlock(block, question, changes.length, beforePosition)) {
      demand(since === undefined || block.stateTime >= since, "ASKED_HEIGHT", "A change is older than the history.");
      changes.push(toChange(block, leaf));
    }
    if (changes.length === limit) return endWith({ shard, height });
    height = height === fromHeight ? height - 1 : yield* lastChange(yield* stateAt(height - 1), question);
  }
  return endWith(earlierAfterStop({ shard, height }, fromHeight, location));
}

function* proveStart(state: VerifiedHeader, { fromHeight, since }: HistoryQuestion): Reading<void> {
  demand(fromHeight <= state.stateHeight + 1, "ASKED_HEIGHT", "The history begins after the block at which it ends.");
  if (since === undefined) return;
  const { stateTime } = yield* stateAt(fromHeight - 1);
  demand(stateTime < since, "ASKED_HEIGHT", "The history leaves out a block from the time that it claims to cover.");
}

/** A height at which the key may have changed, and after which it has not. */
function* lastChange(state: VerifiedHeader, { path, recursive }: HistoryQuestion): Reading<number> {
  const leaf = yield* readLeaf(state, path.key);
  const record = leaf && parsePathRecord(leaf.record);
  const height = (recursive ? record?.changedAt : record?.writtenAt) ?? (yield* lastRemoval(state, path));
  return Math.min(height, state.stateHeight);
}

function* lastRemoval(state: VerifiedHeader, path: Path): Reading<number> {
  const buckets = path.lineage.map(systemKey.removal).map(rangeOfKey);
  const removals = yield* readLeaves(trieOf(state), buckets, "records");
  return Math.max(0, ...removals.map(({ record }) => toNumber(decode(RemovalSchema, record).height)));
}

/** Gives the changes from the highest position down, as far as the limit allows after those already found. */
function* changesOfBlock(
  block: VerifiedHeader,
  question: HistoryQuestion,
  found: number,
  beforePosition = Number.POSITIVE_INFINITY,
): Reading<VerifiedLeaf[]> {
  const head = yield* readMessage(block, systemKey.head, HeadSchema);
  if (head?.height !== BigInt(block.stateHeight) || head.changes.length === 0) return [];
  const trie: Trie = { height: block.stateHeight, root: head.changes, changes: true };
  const { limit = Number.POSITIVE_INFINITY } = question;
  let ranges = rangesOfChanges(question);
  if (Number.isFinite(limit) || Number.isFinite(beforePosition)) {
    // Choosing by the keys first keeps the values of the other changes out of a receipt.
    const keys = (yield* readKeys(trie, ranges)).filter((key) => positionOf(key) < beforePosition);
    ranges = keys
      .sort(byFallingPosition)
      .slice(0, limit - found)
      .map(rangeOfKey);
  }
  const leaves = yield* readLeaves(trie, ranges, withWrittenValues);
  return leaves.sort((a, b) => byFallingPosition(a.key, b.key));
}

function rangesOfChanges({ path, recursive }: HistoryQuestion): Range[] {
  const own = { from: path.key, to: join(path.key.subarray(0, -1), 1) };
  return recursive ? [own, path.descendants] : [own];
}

const withWrittenValues: AttachmentRule = (record) => {
  const { valueHash } = decode(ChangeSchema, record);
  return valueHash.length === 0 ? undefined : (content) => equal(sha256(content), valueHash);
};

function positionOf(key: Uint8Array): number {
  return Number(fromBigEndian(key.subarray(-POSITION_BYTES)));
}

function byFallingPosition(a: Uint8Array, b: Uint8Array): number {
  return positionOf(b) - positionOf(a);
}

function toChange(block: VerifiedHeader, leaf: VerifiedLeaf): Change {
  const { signer, transaction, command } = decode(ChangeSchema, leaf.record);
  const isSigned = signer.length > 0;
  return {
    height: block.stateHeight,
    position: positionOf(leaf.key),
    time: formatMillis(block.stateTime),
    key: String(Path.fromKey(leaf.key.subarray(0, -POSITION_BYTES))),
    ...toValueOrDeletion(leaf.attachment),
    signer: isSigned ? hex.encode(signer) : null,
    id: isSigned ? String(WriteId.fromEnvelope(transaction, command)) : null,
  };
}

/** What a directory held before it arrived at this shard is in the history of the shard that it came from. */
function earlierAfterStop(stop: Earlier, fromHeight: number, location: Location | undefined): Earlier {
  if (location === undefined || stop.height >= location.height) return stop;
  if (fromHeight <= location.height) return { shard: location.origin, height: toNumber(location.originHeight) };
  return location.origin === 0 ? stop : { shard: stop.shard, height: toNumber(location.height) };
}
