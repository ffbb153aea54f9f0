import { FIRST_SHARD } from "../chain/shard.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { quote } from "../encoding/quote.js";
import { demand, InputError, RefusedError } from "../errors.js";
import { LocationSchema } from "../generated/quorate/shard_pb.js";
import { isServedBy, ownerOf } from "../state/ownership.js";
import type { Path } from "../state/path.js";
import { readMessage } from "../state/reading.js";
import { systemKey } from "../state/system-keys.js";
import type { LightClient } from "./light-client.js";

/** One chain, with one of its states. */
export interface Place {
  readonly chain: LightClient;
  readonly state: VerifiedHeader;
}

/** Chooses the state of a chain that a request is about. */
export type StateChoice = (chain: LightClient) => Promise<VerifiedHeader>;

/** Finds the one chain that has the keys of a request. */
export class Router {
  readonly chains: readonly LightClient[];
  /** The shard on which each directory was last found. It is only where a search begins, so nothing rests on it. */
  readonly #hints = new Map<string, number>();

  constructor(chains: readonly LightClient[]) {
    if (new Set(chains.map((chain) => chain.shard)).size < chains.length) {
      throw new InputError("A client serves one tree, so it can trust one chain, or one chain for each shard.");
    }
    this.chains = chains;
  }

  /** The shard that serves a request which any of them could. */
  get anyShard(): number {
    return Math.min(...this.chains.map((chain) => chain.shard));
  }

  /** The chain that a request can only be for, whatever its keys. It gives nothing if those have to decide. */
  fixedChain(shard: number | undefined): LightClient | undefined {
    if (shard === undefined) return this.chains.length === 1 ? this.chains[0] : undefined;
    const chain = this.chains.find((chain) => chain.shard === shard);
    if (chain === undefined) throw new InputError(`This client trusts no shard ${shard}.`);
    return chain;
  }

  async locate(paths: readonly Path[], choose: StateChoice): Promise<Place> {
    const [first, ...others] = new Map(paths.map(({ directory }) => [String(directory), directory])).values();
    if (first === undefined || paths.some((path) => path.isRoot)) {
      throw new InputError(
        "This request spans the shards of the tree. Keep it to one of them with the option `shard`.",
      );
    }
    const chooseOnce = onceForEachChain(choose);
    const place = await this.#locateDirectory(first, chooseOnce);
    for (const other of others) {
      const { chain } = await this.#locateDirectory(other, chooseOnce);
      if (chain !== place.chain) {
        throw new InputError(
          `${quote(String(first))} is on shard ${place.chain.shard} and ${quote(String(other))} on shard ${chain.shard}, and this client makes no request that spans shards. Ask for each alone, or use the gateway's own routes.`,
        );
      }
    }
    return place;
  }

  /** A shard that no longer has a directory names the one that it went to, so the search follows those records. */
  async #locateDirectory(directory: Path, choose: StateChoice): Promise<Place> {
    const name = String(directory);
    const visited = new Set<number>();
    let shard = this.#hints.get(name) ?? FIRST_SHARD;
    while (!visited.has(shard)) {
      visited.add(shard);
      const chain = this.chains.find((chain) => chain.shard === shard);
      demand(
        chain !== undefined,
        "SAME_CHAIN",
        `${quote(name)} is on shard ${shard}, which this client does not trust.`,
      );
      const state = await choose(chain);
      const location = await chain.run(readMessage(state, systemKey.location(directory), LocationSchema));
      if (isServedBy(location, shard)) {
        if (location) this.#hints.set(name, shard);
        return { chain, state };
      }
      shard = ownerOf(location);
    }
    throw new RefusedError("OWNED", `No shard can speak for ${quote(name)} while it is moving. Try again later.`);
  }
}

function onceForEachChain(choose: StateChoice): StateChoice {
  const states = new Map<LightClient, VerifiedHeader>();
  return async (chain) => {
    const state = states.get(chain) ?? (await choose(chain));
    states.set(chain, state);
    return state;
  };
}
