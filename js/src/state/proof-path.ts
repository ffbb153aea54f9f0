import { hex } from "@scure/base";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { equal } from "../encoding/bytes.js";
import { bitAt, LEFT } from "../trie/bits.js";
import { rangeOfKey } from "../trie/range.js";
import { follow } from "../trie/walk.js";
import { proveOwnership } from "./ownership.js";
import type { Path } from "./path.js";
import { type Reading, readPage, trieOf } from "./reading.js";

/** The way from the signed root to a key, for drawing its proof. All bytes are in hex. */
export interface ProofPath {
  /** From the root down. */
  readonly forks: readonly {
    /** The bit of the key that decides, and the side to which it leads. */
    readonly bit: number;
    readonly side: "left" | "right";
    readonly hash: string;
    readonly siblingHash: string;
  }[];
  /** Its key is in the trie's encoding. */
  readonly leaf: { readonly key: string; readonly recordHash: string; readonly hash: string };
  /** If it is false, the way ends at another key's leaf, which shows that this key has none. */
  readonly found: boolean;
}

export function* readProofPath(state: VerifiedHeader, path: Path): Reading<ProofPath> {
  const { key } = path;
  yield* proveOwnership(state, [path], "paths");
  const page = yield* readPage({
    trie: trieOf(state),
    ranges: [rangeOfKey(key)],
    wants: "keys",
    reverse: false,
    limit: 1,
  });
  const { forks, leaf } = follow(page.top, key);
  return {
    forks: forks.map(({ crit, hash, sides: [left, right] }) => {
      const goesLeft = bitAt(key, crit) === LEFT;
      const sibling = goesLeft ? right : left;
      return {
        bit: crit,
        side: goesLeft ? "left" : "right",
        hash: hex.encode(hash),
        siblingHash: hex.encode(sibling.hash),
      };
    }),
    leaf: { key: hex.encode(leaf.key), recordHash: hex.encode(leaf.recordHash), hash: hex.encode(leaf.hash) },
    found: equal(leaf.key, key),
  };
}
