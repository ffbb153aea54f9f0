// Chooses the verified state that a section shows.
import type { View, ViewOptions } from "quorate-verify";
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
  return news.status?.chains.map((chain) => chain.shard) ?? [];
}

/** Gives the state that was asked for. Without a choice that is the newest one that can be believed. */
export async function open(options: ViewOptions): Promise<Shown> {
  const { client } = trusted();
  if (options.height !== undefined || options.at) return { view: await client.view(options), isNewest: false };
  const chain = chainOf(options.shard);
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

export function shardOf(view: View): number | undefined {
  return view.shard || undefined;
}

export function canWrite({ isNewest }: Shown): boolean {
  return isNewest && news.status?.signer !== undefined;
}
