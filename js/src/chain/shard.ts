/** It holds the map of directories, and every directory that the map does not name. */
export const FIRST_SHARD = 1;

/** The number of the shard that a chain's id names, or 0 for a chain without shards. */
export function shardOf(chain: string): number {
  return Number(/\.shard-([1-9]\d?)$/.exec(chain)?.[1] ?? 0);
}
