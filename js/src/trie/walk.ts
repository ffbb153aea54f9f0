import { compare } from "../encoding/bytes.js";
import { demand } from "../errors.js";
import { bitAt, couldLie, firstDifferingBit, LEFT, RIGHT, type Side } from "./bits.js";
import type { ForkNode, LeafNode, TrieNode } from "./nodes.js";
import { lowestKeyOf } from "./page.js";
import { holds, type Range } from "./range.js";

/** A way down a trie, with the forks that it passes from the top on. */
export interface Way {
  readonly forks: ForkNode[];
  readonly leaf: LeafNode;
}

/** Goes from the top to a leaf by the bits of a key. It is that key's own leaf if there is one. */
export function follow(top: TrieNode, key: Uint8Array): Way {
  return descend(top, (fork) => bitAt(key, fork.crit));
}

/**
 * Walks a range as an honest node does when it makes a proof. It yields the range's leaves in the direction of
 * reading, and reports every node that it opens on the way, some of them more than once.
 */
export function* walk(
  top: TrieNode,
  range: Range,
  reverse: boolean,
  open: (node: ForkNode | LeafNode) => void,
): Generator<LeafNode> {
  const start = reverse ? range.to : range.from;
  const [near, far] = reverse ? ([RIGHT, LEFT] as const) : ([LEFT, RIGHT] as const);
  const isWorthOpening = (fork: ForkNode, side: Side) =>
    reverse ? couldLie(range, lowestKeyOf(fork, side), fork.crit) : compare(lowestKeyOf(fork, side), range.to) < 0;

  const way = follow(top, start);
  for (const node of [...way.forks, way.leaf]) open(node);
  const parting = firstDifferingBit(start, way.leaf.key);
  const pending = way.forks.filter((fork) => fork.crit <= parting && bitAt(start, fork.crit) === near);

  function* enter(node: TrieNode): Generator<LeafNode> {
    const { forks, leaf } = descend(node, () => near);
    for (const fork of forks) {
      open(fork);
      pending.push(fork);
    }
    open(leaf);
    if (holds(range, leaf.key)) yield leaf;
  }

  // Beneath the bit at which the start parts from the trie, all keys lie on the same side of the start.
  const beneath = way.forks.find((fork) => fork.crit > parting);
  if (beneath === undefined) yield* enter(way.leaf);
  else if (bitAt(start, parting) === near && isWorthOpening(beneath, near)) yield* enter(beneath);

  for (let fork = pending.pop(); fork !== undefined; fork = pending.pop()) {
    if (isWorthOpening(fork, far)) yield* enter(fork.sides[far]);
  }
}

function descend(from: TrieNode, choose: (fork: ForkNode) => Side): Way {
  const forks: ForkNode[] = [];
  let node = from;
  while (node.type === "fork") {
    forks.push(node);
    node = node.sides[choose(node)];
  }
  demand(node.type === "leaf", "WELL_FORMED", "A proof hides a part that it should show.");
  return { forks, leaf: node };
}
