import { sha256 } from "@noble/hashes/sha2.js";
import { join, joinAll, u16 } from "../encoding/bytes.js";
import { ByteReader, sized, varint } from "../encoding/varint.js";

const HIDDEN = 0;
const LEAF = 1;
const FIRST_FORK = 2;
const WITHHELD_LEAF = 65_538;
const MAX_FORKS = 4_000_000;

export type TrieNode = HiddenNode | LeafNode | ForkNode;

export interface HiddenNode {
  readonly type: "hidden";
  readonly hash: Uint8Array;
}

export interface LeafNode {
  readonly type: "leaf";
  readonly hash: Uint8Array;
  readonly key: Uint8Array;
  /** It is missing if the proof withholds it. */
  readonly record?: Uint8Array;
  readonly recordHash: Uint8Array;
}

export interface ForkNode {
  readonly type: "fork";
  readonly hash: Uint8Array;
  /** The first bit in which the keys of its two sides differ. */
  readonly crit: number;
  readonly sides: readonly [TrieNode, TrieNode];
  /** Any key that is shown beneath it. */
  readonly sample?: Uint8Array;
}

/** The part of a trie that a proof shows. Its hashes are worked out, but not yet compared with anything. */
export interface PartialTrie {
  readonly top: TrieNode;
  readonly forks: readonly ForkNode[];
  /** From left to right. */
  readonly leaves: readonly LeafNode[];
}

/** A proof can be tens of thousands of forks deep, so this keeps a stack of its own. */
export function parseNodes(bytes: Uint8Array): PartialTrie {
  const reader = new ByteReader(bytes, "A proof");
  const unfinished: { crit: number; left?: TrieNode }[] = [];
  const forks: ForkNode[] = [];
  const leaves: LeafNode[] = [];
  for (;;) {
    const tag = reader.varint();
    const critAbove = unfinished.at(-1)?.crit ?? -1;
    reader.expect(tag <= WITHHELD_LEAF);
    if (tag >= FIRST_FORK && tag < WITHHELD_LEAF) {
      reader.expect(tag - FIRST_FORK > critAbove && forks.length + unfinished.length < MAX_FORKS);
      unfinished.push({ crit: tag - FIRST_FORK });
      continue;
    }

    let node: TrieNode = tag === HIDDEN ? { type: "hidden", hash: reader.bytes(32) } : parseLeaf(reader, tag);
    if (node.type === "leaf") {
      reader.expect(8 * node.key.length > critAbove);
      leaves.push(node);
    }

    // A node that is a right side finishes its fork, which may be a right side in turn.
    let parent = unfinished.at(-1);
    while (parent?.left !== undefined) {
      node = makeFork(parent.crit, parent.left, node);
      forks.push(node);
      unfinished.pop();
      parent = unfinished.at(-1);
    }
    if (parent === undefined) {
      reader.expectEnd();
      return { top: node, forks, leaves };
    }
    parent.left = node;
  }
}

/** Encodes a trie with all but the shown nodes hidden, and with the records of some shown leaves withheld. */
export function encodeNodes(top: TrieNode, shown: ReadonlySet<TrieNode>, withheld: ReadonlySet<TrieNode>): Uint8Array {
  const parts: Uint8Array[] = [];
  const stack = [top];
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (node.type === "hidden" || !shown.has(node)) {
      parts.push(varint(HIDDEN), node.hash);
    } else if (node.type === "fork") {
      parts.push(varint(FIRST_FORK + node.crit));
      stack.push(...node.sides.toReversed());
    } else if (node.record === undefined || withheld.has(node)) {
      parts.push(varint(WITHHELD_LEAF), sized(node.key), node.recordHash);
    } else {
      parts.push(varint(LEAF), sized(node.key), sized(node.record));
    }
  }
  return joinAll(parts);
}

/** Any key that is shown at or beneath the node. */
export function sampleOf(node: TrieNode): Uint8Array | undefined {
  if (node.type === "hidden") return undefined;
  return node.type === "leaf" ? node.key : node.sample;
}

function parseLeaf(reader: ByteReader, tag: number): LeafNode {
  const key = reader.sized();
  const record = tag === LEAF ? reader.sized() : undefined;
  const recordHash = record ? sha256(record) : reader.bytes(32);
  return { type: "leaf", hash: sha256(join(0, sha256(key), recordHash)), key, record, recordHash };
}

function makeFork(crit: number, left: TrieNode, right: TrieNode): ForkNode {
  const hash = sha256(join(1, u16(crit), left.hash, right.hash));
  return { type: "fork", hash, crit, sides: [left, right], sample: sampleOf(left) ?? sampleOf(right) };
}
