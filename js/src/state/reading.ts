/**
 * Answers are worked out by generators, which yield each piece of evidence that they need. A verifier takes it
 * from a receipt and a client fetches it, so both run the same code, and that code does no I/O.
 */

import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { decode } from "../encoding/protobuf.js";
import type { PageQuery, Trie, VerifiedLeaf, VerifiedPage, Wants } from "../trie/page.js";
import { type Range, rangeOfKey, sortAndJoin } from "../trie/range.js";

const MAX_QUERY_RANGES = 256;
const MAX_QUERY_BYTES = 400_000;

export type Need = { readonly page: PageQuery } | { readonly stateHeight: number };

/** Whoever runs it must answer a need for a page with that page, and a need for a state with the header that signs it. */
export type Reading<Answer> = Generator<Need, Answer, VerifiedPage | VerifiedHeader>;

export interface Order {
  readonly reverse?: boolean;
  readonly limit?: number;
}

export function trieOf(state: VerifiedHeader): Trie {
  return { height: state.stateHeight, root: state.root, changes: false };
}

/** The header that signs the state at a height, on the chain that is being read. */
export function* stateAt(stateHeight: number): Reading<VerifiedHeader> {
  return (yield { stateHeight }) as VerifiedHeader;
}

export function* readPage(query: PageQuery): Reading<VerifiedPage> {
  return (yield { page: query }) as VerifiedPage;
}

function* readPages(trie: Trie, ranges: readonly Range[], wants: Wants, order: Order = {}): Reading<VerifiedPage[]> {
  const { reverse = false } = order;
  const pages: VerifiedPage[] = [];
  let limit = order.limit ?? Number.POSITIVE_INFINITY;
  let left = sortAndJoin(ranges);
  while (left.length > 0 && limit > 0) {
    const asked = firstQuery(left);
    const page = yield* readPage({ trie, ranges: asked, wants, reverse, limit });
    pages.push(page);
    limit -= page.keys.length;
    left = [...page.uncovered, ...left.slice(asked.length)];
  }
  return pages;
}

export function* readKeys(trie: Trie, ranges: readonly Range[], order?: Order): Reading<Uint8Array[]> {
  return (yield* readPages(trie, ranges, "keys", order)).flatMap((page) => page.keys);
}

export function* readLeaves(
  trie: Trie,
  ranges: readonly Range[],
  wants: Exclude<Wants, "keys">,
  order?: Order,
): Reading<VerifiedLeaf[]> {
  return (yield* readPages(trie, ranges, wants, order)).flatMap((page) => page.leaves);
}

export function* readLeaf(
  state: VerifiedHeader,
  key: Uint8Array,
  wants: Exclude<Wants, "keys"> = "records",
): Reading<VerifiedLeaf | undefined> {
  return (yield* readLeaves(trieOf(state), [rangeOfKey(key)], wants))[0];
}

/** Reads the record of one of the system's keys. */
export function* readMessage<Schema extends DescMessage>(
  state: VerifiedHeader,
  key: Uint8Array,
  schema: Schema,
): Reading<MessageShape<Schema> | undefined> {
  const leaf = yield* readLeaf(state, key);
  return leaf && decode(schema, leaf.record);
}

/** As many of the ranges as one query may hold. */
function firstQuery(ranges: readonly Range[]): Range[] {
  const taken: Range[] = [];
  let bytes = 0;
  for (const range of ranges) {
    if (taken.length === MAX_QUERY_RANGES || bytes >= MAX_QUERY_BYTES) break;
    taken.push(range);
    bytes += range.from.length + range.to.length;
  }
  return taken;
}
