import { FIRST_SHARD } from "../chain/shard.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { equal, join } from "../encoding/bytes.js";
import { decode } from "../encoding/protobuf.js";
import { quote } from "../encoding/quote.js";
import { demand } from "../errors.js";
import { type Location, LocationSchema } from "../generated/quorate/shard_pb.js";
import { type Range, rangeOfKey } from "../trie/range.js";
import type { Path } from "./path.js";
import { type Reading, readLeaves, trieOf } from "./reading.js";
import { rangeOfTable, systemKey, Table } from "./system-keys.js";

/** Whether a read is of the paths alone, or also of what lies beneath them. */
export type Reach = "paths" | "subtrees";

/** The shard that a directory's record names. */
export function ownerOf(location: Location | undefined): number {
  return location?.shard ?? FIRST_SHARD;
}

export function isServedBy(location: Location | undefined, shard: number): boolean {
  return ownerOf(location) === shard && !location?.moving;
}

/** A shard can prove any key absent, so its answer means something only if the keys are its own and are not locked. */
export function* proveOwnership(state: VerifiedHeader, paths: readonly Path[], reach: Reach): Reading<void> {
  if (state.shard === 0) return;
  const ranges = paths.flatMap((path) => ownershipRanges(path, reach));
  const leaves = yield* readLeaves(trieOf(state), ranges, "records");
  const hasLeafIn = (table: number) => leaves.some(({ key }) => key[0] === table);
  const shard = `shard ${state.shard}`;
  demand(!hasLeafIn(Table.locks), "OWNED", `A write that spans shards held a lock on these keys on ${shard}.`);
  demand(reach === "paths" || !hasLeafIn(Table.moves), "OWNED", `A directory was moving to or from ${shard}.`);
  for (const path of paths.filter((path) => !path.isRoot)) {
    const key = systemKey.location(path);
    const leaf = leaves.find((leaf) => equal(leaf.key, key));
    demand(
      isServedBy(leaf && decode(LocationSchema, leaf.record), state.shard),
      "OWNED",
      `The key ${quote(String(path))} was moving, or was another shard's, so ${shard} cannot speak for it.`,
    );
  }
}

function ownershipRanges(path: Path, reach: Reach): Range[] {
  const { from, to } = path.descendants;
  return [
    path.isRoot ? rangeOfTable(Table.moves) : rangeOfKey(systemKey.location(path)),
    ...path.lineage.map((ancestor) => rangeOfKey(systemKey.lock(ancestor))),
    ...(reach === "subtrees" ? [{ from: join(Table.locks, from), to: join(Table.locks, to) }] : []),
  ];
}
