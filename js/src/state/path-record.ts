import { sha256 } from "@noble/hashes/sha2.js";
import { equal } from "../encoding/bytes.js";
import { ByteReader } from "../encoding/varint.js";
import type { AttachmentRule } from "../trie/page.js";

const SHORT_VALUE = 0x01;
const LONG_VALUE = 0x02;
const DIRECTORY = 0x04;
const OLDER_VALUE = 0x10;
const ALL_FLAGS = 0x1f;

/** What the leaf of a path holds. */
export interface PathRecord {
  /** The height of the last change at or beneath the path. */
  readonly changedAt: number;
  /** The height of its value, if it has one. */
  readonly writtenAt?: number;
  readonly shortValue?: Uint8Array;
  /** A value of over 32 bytes travels as the leaf's attachment. */
  readonly longValue?: { readonly length: number; readonly hash: Uint8Array };
  readonly children: number;
}

export function parsePathRecord(bytes: Uint8Array): PathRecord {
  const reader = new ByteReader(bytes, "The record of a key");
  const flags = reader.byte();
  reader.expect(flags <= ALL_FLAGS && !(flags & SHORT_VALUE && flags & LONG_VALUE));
  const changedAt = reader.varint();
  const shortValue = flags & SHORT_VALUE ? reader.sized() : undefined;
  const longValue = flags & LONG_VALUE ? { length: reader.varint(), hash: reader.bytes(32) } : undefined;
  const children = flags & DIRECTORY ? readDirectoryPart(reader) : 0;
  const valueHeight = flags & OLDER_VALUE ? reader.varint() : changedAt;
  reader.expectEnd();
  return { changedAt, writtenAt: shortValue || longValue ? valueHeight : undefined, shortValue, longValue, children };
}

export const withLongValues: AttachmentRule = (record) => {
  const { longValue } = parsePathRecord(record);
  return longValue && ((content) => content.length === longValue.length && equal(sha256(content), longValue.hash));
};

/** Gives the number of children. The two counts and the sum that follow it serve only `hiersum`. */
function readDirectoryPart(reader: ByteReader): number {
  const children = reader.varint();
  reader.varint();
  reader.varint();
  reader.sized();
  return children;
}
