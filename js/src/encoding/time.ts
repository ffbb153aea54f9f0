import { demand } from "../errors.js";

export const NANOS_PER_MILLI = 1_000_000n;
export const NANOS_PER_SECOND = 1_000_000_000n;

/** Writes nanoseconds since 1970 in UTC, with the fewest of 0, 3, 6 or 9 decimals that hold them. */
export function formatNanos(time: bigint): string {
  const fraction = ((time % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  const date = new Date(Number((time - fraction) / NANOS_PER_MILLI));
  demand(!Number.isNaN(date.getTime()), "WELL_FORMED", "A time in the evidence is outside the calendar.");
  const decimals = String(fraction)
    .padStart(9, "0")
    .replace(/(000)+$/, "");
  return date.toISOString().replace(".000", decimals === "" ? "" : `.${decimals}`);
}

export function formatMillis(time: bigint): string {
  return formatNanos(time * NANOS_PER_MILLI);
}
