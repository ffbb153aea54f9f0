import { hex } from "@scure/base";
import { equal } from "../encoding/bytes.js";
import { demand } from "../errors.js";
import type { Proof } from "../generated/quorate/query_pb.js";
import { bitAt, couldLie, firstDifferingBit, LEFT, lowestKey, RIGHT, type Side } from "./bits.js";
import { type ForkNode, type LeafNode, type PartialTrie, parseNodes, sampleOf, type TrieNode } from "./nodes.js";
import { after, before, holds, type Range } from "./range.js";

const MAX_CURSOR_BYTES = 2048;
const SIDES = [LEFT, RIGHT] as const;
const INCOMPLETE = "A proof leaves out a place where a key that was asked for could be.";

/** A trie whose root is already verified: the state after a block, or the changes that the block made. */
export interface Trie {
  readonly height: number;
  readonly root: Uint8Array;
  readonly changes: boolean;
}

/** Gives the test for the attachment that a record commits to, or nothing if the record has none. */
export type AttachmentRule = (record: Uint8Array) => ((content: Uint8Array) => boolean) | undefined;

/** A rule stands for records with their attachments. */
export type Wants = "keys" | "records" | AttachmentRule;

export interface PageQuery {
  readonly trie: Trie;
  /** In rising order, without overlap. */
  readonly ranges: readonly Range[];
  readonly wants: Wants;
  readonly reverse: boolean;
  /** It is infinite if there is none. */
  readonly limit: number;
}

export interface VerifiedLeaf {
  readonly key: Uint8Array;
  readonly record: Uint8Array;
  readonly attachment?: Uint8Array;
}

export interface VerifiedPage {
  readonly query: PageQuery;
  readonly top: TrieNode;
  readonly hasCursor: boolean;
  readonly withholdsRecords: boolean;
  /** The keys of the answer, in the direction of reading. */
  readonly keys: readonly Uint8Array[];
  /** Their leaves, unless only keys were wanted. */
  readonly leaves: readonly VerifiedLeaf[];
  /** The query's ranges that it covers whole, and the parts of them that it does not cover. */
  readonly finished: readonly Range[];
  readonly uncovered: readonly Range[];
}

/** Checks that a proof answers a query, and that it leaves out nothing as far as it goes. */
export function verifyPage(proof: Proof, query: PageQuery): VerifiedPage {
  const { ranges, reverse } = query;
  const { cursor } = proof;
  const trie = parseNodes(proof.nodes);
  demand(equal(trie.top.hash, query.trie.root), "PROOF_ROOT", "A proof is not of the data that the validators signed.");
  demand(cursor.length <= MAX_CURSOR_BYTES, "WELL_FORMED", "A proof ends at a key that is too long.");

  const hasCursor = cursor.length > 0;
  const covered = hasCursor ? before(ranges, cursor, reverse) : ranges;
  demandComplete(trie, covered);

  const shown = trie.leaves.filter((leaf) => covered.some((range) => holds(range, leaf.key)));
  const finished = ranges.filter((range) => !hasCursor || after([range], cursor, reverse).length === 0);
  // Without this, a node could keep a reader asking for pages forever.
  demand(shown.length > 0 || finished.length > 0, "PROOF_COMPLETE", "A proof ends before it has shown anything.");

  const answer = (reverse ? shown.toReversed() : shown).slice(0, query.limit);
  return {
    query,
    top: trie.top,
    hasCursor,
    withholdsRecords: trie.leaves.some((leaf) => leaf.record === undefined),
    keys: answer.map((leaf) => leaf.key),
    leaves: verifyLeaves(answer, proof, query.wants),
    finished,
    uncovered: hasCursor ? after(ranges, cursor, reverse) : [],
  };
}

/** The lowest key that a side of a fork could hold. Only a key that is shown beneath the fork can tell. */
export function lowestKeyOf(fork: ForkNode, side: Side): Uint8Array {
  demand(fork.sample !== undefined, "PROOF_COMPLETE", INCOMPLETE);
  return lowestKey(fork.sample, fork.crit, side);
}

function demandComplete({ top, forks }: PartialTrie, covered: readonly Range[]): void {
  demand(top.type !== "hidden" && forks.every((fork) => fork.sample !== undefined), "PROOF_COMPLETE", INCOMPLETE);
  demand(forks.every(isInOrder), "WELL_FORMED", "A proof has its keys out of order.");
  for (const fork of forks) {
    for (const side of SIDES.filter((side) => fork.sides[side].type === "hidden")) {
      const low = lowestKeyOf(fork, side);
      demand(!covered.some((range) => couldLie(range, low, fork.crit)), "PROOF_COMPLETE", INCOMPLETE);
    }
  }
}

/** One key of each side is enough, since the forks further down bind the others to it in these bits. */
function isInOrder({ sides, crit }: ForkNode): boolean {
  const [left, right] = sides.map(sampleOf);
  if (left && bitAt(left, crit) !== LEFT) return false;
  if (right && bitAt(right, crit) !== RIGHT) return false;
  return !left || !right || firstDifferingBit(left, right) === crit;
}

function verifyLeaves(answer: readonly LeafNode[], proof: Proof, wants: Wants): VerifiedLeaf[] {
  if (wants === "keys") return [];
  const attachments = new Map(proof.attachments.map(({ key, content }) => [hex.encode(key), content]));
  return answer.map(({ key, record }) => {
    demand(record !== undefined, "PROOF_COMPLETE", "A proof withholds the content of a key that was asked for.");
    const fits = wants === "records" ? undefined : wants(record);
    if (fits === undefined) return { key, record };
    const attachment = attachments.get(hex.encode(key));
    demand(
      attachment !== undefined && fits(attachment),
      "ATTACHMENT",
      "A value is missing, or is not the one that the validators signed.",
    );
    return { key, record, attachment };
  });
}
