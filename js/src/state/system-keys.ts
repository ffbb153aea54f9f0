import { sha256 } from "@noble/hashes/sha2.js";
import { join, u16, u64 } from "../encoding/bytes.js";
import type { Range } from "../trie/range.js";
import type { Path } from "./path.js";
import type { WriteId } from "./write-id.js";

/** The first byte of each kind of key that the system keeps beside the users' paths. */
export const Table = {
  chain: 0x10,
  head: 0x11,
  validators: 0x12,
  admins: 0x13,
  grants: 0x14,
  envelopes: 0x16,
  removals: 0x19,
  functions: 0x1a,
  callGrants: 0x1c,
  blobs: 0x1e,
  locations: 0x21,
  moves: 0x22,
  locks: 0x23,
  jobs: 0x31,
  jobNumbers: 0x32,
} as const;

export const systemKey = {
  chain: join(Table.chain),
  head: join(Table.head),
  envelope: (id: WriteId) => join(Table.envelopes, id.envelope),
  removal: (path: Path) => join(Table.removals, sha256(path.key).subarray(0, 2)),
  function: (name: string) => join(Table.functions, name, 0),
  location: (path: Path) => join(Table.locations, path.directory.key),
  lock: (path: Path) => join(Table.locks, path.key),
  job: (number: bigint) => join(Table.jobs, u64(number)),
  jobNumber: (id: WriteId) => join(Table.jobNumbers, id.envelope, u16(id.command)),
  jobCall: (number: bigint) => join(Table.blobs, 1, u64(number)),
  jobOutcome: (number: bigint) => join(Table.blobs, 2, u64(number)),
};

export function rangeOfTable(table: number): Range {
  return { from: join(table), to: join(table + 1) };
}
