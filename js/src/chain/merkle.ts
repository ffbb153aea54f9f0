import { sha256 } from "@noble/hashes/sha2.js";
import { equal, join, NO_BYTES } from "../encoding/bytes.js";

export interface MerklePath {
  readonly position: number;
  readonly count: number;
  /** The hashes beside the way from the item to the root, lowest first. */
  readonly path: readonly Uint8Array[];
}

/** The root of the tree of RFC 6962. */
export function merkleRoot(items: readonly Uint8Array[]): Uint8Array {
  let level = items.map(leafHash);
  while (level.length > 1) {
    const below = level;
    level = below
      .filter((_, index) => index % 2 === 0)
      .map((left, index) => {
        const right = below[2 * index + 1];
        return right ? nodeHash(left, right) : left;
      });
  }
  return level[0] ?? sha256(NO_BYTES);
}

export function leadsToRoot(item: Uint8Array, { position, count, path }: MerklePath, root: Uint8Array): boolean {
  if (position >= count) return false;
  let hash = leafHash(item);
  let used = 0;
  for (let index = position, width = count; width > 1; index = Math.floor(index / 2), width = Math.ceil(width / 2)) {
    const isRight = index % 2 === 1;
    if (!isRight && index + 1 === width) continue;
    const sibling = path[used++];
    if (sibling?.length !== 32) return false;
    hash = isRight ? nodeHash(sibling, hash) : nodeHash(hash, sibling);
  }
  return used === path.length && equal(hash, root);
}

function leafHash(item: Uint8Array): Uint8Array {
  return sha256(join(0, item));
}

function nodeHash(left: Uint8Array, right: Uint8Array): Uint8Array {
  return sha256(join(1, left, right));
}
