import { hex } from "@scure/base";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { InputError } from "../errors.js";
import type { VerifiedLeaf } from "../trie/page.js";
import { rangeOfKey } from "../trie/range.js";
import { proveOwnership } from "./ownership.js";
import { Path } from "./path.js";
import { parsePathRecord, withLongValues } from "./path-record.js";
import { type Reading, readLeaves, trieOf } from "./reading.js";
import { type NoValue, toValue, type Value } from "./value.js";

const MAX_KEYS = 256;

/** A key with its value and the height at which that was written, or a key that has no value. */
export type KeyValue = { readonly key: string } & (
  | (Value & { readonly writtenAt: number; readonly absent?: never })
  | (NoValue & { readonly writtenAt?: never; readonly absent: true })
);

/** A key that has a value, or children, or both. */
export type Entry = KeyValue & { readonly children: number };

/** Gives the entry of each path, in their order, or nothing for a path that has no leaf. */
export function* readEntries(state: VerifiedHeader, paths: readonly Path[]): Reading<(Entry | undefined)[]> {
  if (paths.length < 1 || paths.length > MAX_KEYS) throw new InputError(`A read must name 1 to ${MAX_KEYS} keys.`);
  yield* proveOwnership(state, paths, "paths");
  const keys = paths.map((path) => path.key);
  const leaves = yield* readLeaves(trieOf(state), keys.map(rangeOfKey), withLongValues);
  const entries = new Map(leaves.map((leaf) => [hex.encode(leaf.key), toEntry(leaf)]));
  return keys.map((key) => entries.get(hex.encode(key)));
}

export function* readValues(state: VerifiedHeader, paths: readonly Path[]): Reading<KeyValue[]> {
  const entries = yield* readEntries(state, paths);
  return paths.map((path, index) => toKeyValue(String(path), entries[index]));
}

export function toEntry(leaf: VerifiedLeaf): Entry {
  const key = String(Path.fromKey(leaf.key));
  const { shortValue, writtenAt, children } = parsePathRecord(leaf.record);
  const bytes = shortValue ?? leaf.attachment;
  if (bytes === undefined || writtenAt === undefined) return { key, absent: true, children };
  return { key, ...toValue(bytes), writtenAt, children };
}

export function toKeyValue(key: string, entry: Entry | undefined): KeyValue {
  if (entry === undefined) return { key, absent: true };
  const { children: _, ...keyValue } = entry;
  return keyValue;
}
