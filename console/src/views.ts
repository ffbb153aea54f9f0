// Chooses the verified state that a section shows.
import { shardOf as numberOf, RefusedError, type View, type ViewOptions } from "quorate-verify";
import { chainOf, falseFrom, isHalted, news } from "./status.js";
import { trusted } from "./trust.js";

export interface Shown {
  readonly view: View;
  /** Whether it is proved to be the newest state, so that it can be changed. */
  readonly isNewest: boolean;
  /** Why it is not the newest state, if the user did not ask for that. */
  readonly caution?: string;
}

/** The shards of the tree, which are one without a number if it has none. */
export function shards(): (number | undefined)[] {
  return trusted().trust.roots.map((root) => numberOf(root.chain) || undefined);
}

/** Gives the state that was asked for. Without a choice that is the newest one that can be believed. */
export async function open(options: ViewOptions): Promise<Shown> {
  const { client } = trusted();
  if (options.height !== undefined || options.at) return { view: await client.view(options), isNewest: false };
  if (options.shard === undefined && options.key && shards().length > 1 && !shards().every(isSound))
    return openOnOwner(options.key);
  const chain = chainOf(options.shard ?? shards()[0]);
  const from = falseFrom(chain);
  if (from !== undefined) {
    return {
      view: await client.view({ ...options, height: from - 1 }),
      isNewest: false,
      caution: "This is the last state before the chain went wrong.",
    };
  }
  if (isHalted(chain)) {
    return {
      view: await client.view({ ...options, stale: true }),
      isNewest: false,
      caution: "The chain has halted. This is the last state that the gateway can prove.",
    };
  }
  return { view: await client.view(options), isNewest: true };
}

/** Finds a key's shard by the last states that can be believed, since not every shard has a newest one. */
async function openOnOwner(key: string): Promise<Shown> {
  let refusal: unknown;
  for (const shard of shards()) {
    try {
      const shown = await open({ key, shard });
      await shown.view.entry(key);
      return shown;
    } catch (error) {
      if (!(error instanceof RefusedError && error.rule === "OWNED")) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

function isSound(shard: number | undefined): boolean {
  const chain = chainOf(shard);
  return falseFrom(chain) === undefined && !isHalted(chain);
}

/** The newest state of each shard that can take a write. */
export function newestViews(): Promise<View[]> {
  const working = shards().filter((shard) => isSound(shard) && chainOf(shard)?.height !== undefined);
  return Promise.all(working.map((shard) => trusted().client.view({ shard })));
}

export function shardOf(view: View): number | undefined {
  return view.shard || undefined;
}

export function canWrite({ isNewest }: Shown): boolean {
  return isNewest && news.status?.signer !== undefined;
}
