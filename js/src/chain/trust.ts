import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import { fromBase64, fromHex32, toBytes } from "../encoding/bytes.js";
import { type FileContent, fieldsOf, type JsonObject, parseJson, sameJson } from "../encoding/json.js";
import { UncheckableError } from "../errors.js";
import { ValidatorSet } from "./validator-set.js";

/** Where trust in one chain begins. */
export interface TrustRoot {
  readonly chain: string;
  /** The first height that is trusted. */
  readonly height: number;
  /** The hash of the validators who sign that height, in hex. */
  readonly validators: string;
}

/** The starting point of every check. It must come from a source of your own, and never from a node or a gateway. */
export class Trust {
  readonly #roots: readonly TrustRoot[];

  /** A hash of the roots, in hex, by which two people can see that they trust the same thing. */
  readonly fingerprint: string;

  constructor(roots: unknown) {
    if (!Array.isArray(roots) || roots.length === 0) throw new UncheckableError("There is no chain to trust.");
    this.#roots = Object.freeze(roots.map(toRoot));
    if (new Set(this.#roots.map((root) => root.chain)).size < roots.length) {
      throw new UncheckableError("The chains to trust have one chain twice.");
    }
    const lines = this.#roots.map(({ chain, height, validators }) => `${chain} ${height} ${validators}\n`);
    this.fingerprint = hex.encode(sha256(toBytes(lines.join(""))));
  }

  /** One root for a chain without shards, and otherwise one for each shard. */
  get roots(): readonly TrustRoot[] {
    return this.#roots;
  }
}

/** Trusts the chains of a list such as a genesis's `shards`. */
export function trustFromRoots(roots: readonly TrustRoot[]): Trust {
  return new Trust(roots);
}

/** Trusts the chain of a genesis file, and every shard that the file lists. */
export function trustFromGenesis(file: FileContent): Trust {
  const genesis = fieldsOf(parseJson(file, "The genesis"));
  const own = rootOf(genesis);
  const { shards } = fieldsOf(genesis.app_state);
  const trust = new Trust(Array.isArray(shards) && shards.length > 0 ? shards : [own]);
  // The fingerprint covers only the list, so the rest of the file must not say anything else.
  if (!trust.roots.some((root) => sameJson(root, own))) {
    throw new UncheckableError("The genesis does not agree with its own list of shards.");
  }
  return trust;
}

function rootOf(genesis: JsonObject): TrustRoot {
  const { chain_id: chain, initial_height: height, validators } = genesis;
  if (typeof chain !== "string" || !Array.isArray(validators)) {
    throw new UncheckableError("The file is not a genesis, as it does not name a chain and its validators.");
  }
  return toRoot({ chain, height: Number(height ?? 0) === 0 ? 1 : Number(height), validators: hashOf(validators) });
}

function hashOf(validators: readonly unknown[]): string {
  try {
    const listed = validators.map(fieldsOf).map((validator) => {
      const ed25519 = fromBase64(fieldsOf(validator.pub_key).value);
      return { key: ed25519 && { ed25519 }, power: BigInt(String(validator.power)) };
    });
    return hex.encode(new ValidatorSet(listed).hash);
  } catch (cause) {
    throw new UncheckableError("The validators of the genesis are not ones that a chain can have.", { cause });
  }
}

function toRoot(root: unknown): TrustRoot {
  const { chain, height, validators } = fieldsOf(root);
  const hash = fromHex32(validators);
  // A line feed in an id could give two different lists the same fingerprint.
  const isChain = typeof chain === "string" && /^[^\n]+$/.test(chain);
  const isHeight = typeof height === "number" && Number.isSafeInteger(height) && height >= 1;
  if (!isChain || !isHeight || hash === undefined) {
    throw new UncheckableError("A chain to trust needs an id, a first height of 1 or more, and its validators' hash.");
  }
  return Object.freeze({ chain, height, validators: hex.encode(hash) });
}
