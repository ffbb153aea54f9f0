import { create } from "@bufbuild/protobuf";
import { hex } from "@scure/base";
import { compare } from "../encoding/bytes.js";
import { type Proof, ProofSchema } from "../generated/quorate/query_pb.js";
import { encodeNodes, type ForkNode, type LeafNode, type TrieNode } from "../trie/nodes.js";
import type { VerifiedPage } from "../trie/page.js";
import { before, cutAfter, successor } from "../trie/range.js";
import { walk } from "../trie/walk.js";

const MAX_PAGE_LEAVES = 1000;
const MAX_PAGE_SIZE = 1_000_000;
const SIZE_OF_FORK = 32;

/** In version 1, a page is just what a node would send, and so it ends where a node's page is full. */
export function pageOfVersion1(page: VerifiedPage): Proof {
  const attachmentSizes = new Map(page.leaves.map((leaf) => [hex.encode(leaf.key), leaf.attachment?.length ?? 0]));
  const shown = new Set<TrieNode>();
  let size = 0;
  let leaves = 0;

  function open(node: ForkNode | LeafNode): void {
    if (shown.has(node)) return;
    shown.add(node);
    size += node.type === "fork" ? SIZE_OF_FORK : node.key.length + (node.record?.length ?? 0);
  }

  function walkUntilFull(): Uint8Array | undefined {
    for (const range of page.query.ranges) {
      for (const { key } of walk(page.top, range, false, open)) {
        size += attachmentSizes.get(hex.encode(key)) ?? 0;
        if (++leaves === MAX_PAGE_LEAVES || size > MAX_PAGE_SIZE) return successor(key);
      }
      if (size > MAX_PAGE_SIZE) return range.to;
    }
    return undefined;
  }

  const cursor = walkUntilFull();
  return toProof(page, encodeNodes(page.top, shown, new Set()), cursor);
}

/** In version 2, a page shows the records that were asked for and no others. */
export function pageOfVersion2(page: VerifiedPage): Proof {
  const { ranges, reverse, wants } = page.query;
  const cursor = cursorOfVersion2(page);
  const shown = new Set<TrieNode>();
  const inRanges = new Set<TrieNode>();
  for (const range of cursor ? before(ranges, cursor, reverse) : ranges) {
    for (const leaf of walk(page.top, range, reverse, (node) => shown.add(node))) inRanges.add(leaf);
  }
  const withheld = new Set(
    [...shown].filter((node) => node.type === "leaf" && (wants === "keys" || !inRanges.has(node))),
  );
  return toProof(page, encodeNodes(page.top, shown, withheld), cursor);
}

function cursorOfVersion2({
  query: { reverse, limit },
  hasCursor,
  keys,
  finished,
}: VerifiedPage): Uint8Array | undefined {
  if (!hasCursor && keys.length < limit) return undefined;
  const last = keys.at(-1);
  if (last) return cutAfter(last, reverse);
  return reverse ? finished[0]?.from : finished.at(-1)?.to;
}

function toProof({ leaves }: VerifiedPage, nodes: Uint8Array, cursor: Uint8Array | undefined): Proof {
  const attachments = leaves
    .flatMap(({ key, attachment }) => (attachment ? [{ key, content: attachment }] : []))
    .sort((a, b) => compare(a.key, b.key));
  return create(ProofSchema, { nodes, attachments, cursor });
}
