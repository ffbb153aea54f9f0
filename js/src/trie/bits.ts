import { compare } from "../encoding/bytes.js";
import type { Range } from "./range.js";

export const LEFT = 0;
export const RIGHT = 1;
export type Side = typeof LEFT | typeof RIGHT;

/** Bits are counted from the top of byte 0, and a key has zeros after its end. */
export function bitAt(key: Uint8Array, position: number): Side {
  return (key[position >> 3] ?? 0) & (0x80 >> (position & 7)) ? RIGHT : LEFT;
}

/** It is infinite if the keys differ in no bit. */
export function firstDifferingBit(a: Uint8Array, b: Uint8Array): number {
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    const difference = (a[i] ?? 0) ^ (b[i] ?? 0);
    if (difference !== 0) return 8 * i + Math.clz32(difference) - 24;
  }
  return Number.POSITIVE_INFINITY;
}

/** The lowest key that one side of a fork could hold, given any key beneath that fork. */
export function lowestKey(sample: Uint8Array, crit: number, side: Side): Uint8Array {
  const last = crit >> 3;
  const bit = 0x80 >> (crit & 7);
  const low = Uint8Array.from(sample.subarray(0, last + 1));
  low[last] = ((sample[last] ?? 0) & -(2 * bit)) | (side * bit);
  return low;
}

/** Whether a key of the range could lie on the side of a fork whose lowest key is `low`. */
export function couldLie({ from, to }: Range, low: Uint8Array, crit: number): boolean {
  return compare(to, low) > 0 && (compare(from, low) <= 0 || firstDifferingBit(from, low) > crit);
}
