import { compare, join } from "../encoding/bytes.js";

/** The keys from one bound up to, and without, another. */
export interface Range {
  readonly from: Uint8Array;
  readonly to: Uint8Array;
}

/** The lowest key that sorts after this one. */
export function successor(key: Uint8Array): Uint8Array {
  return join(key, 0);
}

export function rangeOfKey(key: Uint8Array): Range {
  return { from: key, to: successor(key) };
}

export function holds({ from, to }: Range, key: Uint8Array): boolean {
  return compare(from, key) <= 0 && compare(key, to) < 0;
}

export function isEmpty({ from, to }: Range): boolean {
  return compare(from, to) >= 0;
}

/** The parts of the ranges that come before a cut, in the direction of reading. */
export function before(ranges: readonly Range[], cut: Uint8Array, reverse: boolean): Range[] {
  return after(ranges, cut, !reverse);
}

/** The parts of the ranges that come after a cut, in the direction of reading. */
export function after(ranges: readonly Range[], cut: Uint8Array, reverse: boolean): Range[] {
  return ranges
    .map(({ from, to }) =>
      reverse ? { from, to: compare(cut, to) < 0 ? cut : to } : { from: compare(cut, from) > 0 ? cut : from, to },
    )
    .filter((range) => !isEmpty(range));
}

/** The cut that follows a key, in the direction of reading. */
export function cutAfter(key: Uint8Array, reverse: boolean): Uint8Array {
  return reverse ? key : successor(key);
}

/** Sorts ranges and joins those that overlap. Those that only touch stay apart. */
export function sortAndJoin(ranges: readonly Range[]): Range[] {
  const joined: Range[] = [];
  for (const range of ranges.toSorted((a, b) => compare(a.from, b.from))) {
    const last = joined.at(-1);
    if (last === undefined || compare(range.from, last.to) >= 0) joined.push(range);
    else if (compare(range.to, last.to) > 0) joined[joined.length - 1] = { from: last.from, to: range.to };
  }
  return joined;
}
