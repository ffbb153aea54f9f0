import { utf8ToBytes } from "@noble/hashes/utils.js";
import { base64, hex } from "@scure/base";
import { demand } from "../errors.js";

export const NO_BYTES: Uint8Array = new Uint8Array();

// A byte order mark at the start of a value is a part of that value.
const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Joins the parts. A number stands for one byte, and text for its UTF-8. */
export function join(...parts: (Uint8Array | number | string)[]): Uint8Array {
  return joinAll(parts.map((part) => (typeof part === "number" ? Uint8Array.of(part) : toBytes(part))));
}

/** Joins a list that may be too long to pass as arguments. */
export function joinAll(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** Compares bytes as unsigned numbers. A prefix sorts first. */
export function compare(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    if (a[i] !== b[i]) return (a[i] ?? 0) - (b[i] ?? 0);
  }
  return a.length - b.length;
}

export function equal(a: Uint8Array, b: Uint8Array): boolean {
  return compare(a, b) === 0;
}

export function toBytes(content: Uint8Array | string): Uint8Array {
  return typeof content === "string" ? utf8ToBytes(content) : content;
}

/** Gives nothing if the bytes are not valid UTF-8. */
export function toText(bytes: Uint8Array): string | undefined {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** Gives nothing unless the text is base64 in its one standard form. */
export function fromBase64(text: unknown): Uint8Array | undefined {
  try {
    return typeof text === "string" ? base64.decode(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads a hash, a public key or a seed. It gives nothing unless the text is 32 bytes in hex. */
export function fromHex32(text: unknown): Uint8Array | undefined {
  return typeof text === "string" && /^[0-9a-f]{64}$/i.test(text) ? hex.decode(text) : undefined;
}

export function u16(value: number): Uint8Array {
  return Uint8Array.of(value >> 8, value);
}

export function u64(value: bigint): Uint8Array {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setBigUint64(0, value);
  return bytes;
}

export function fromBigEndian(bytes: Uint8Array): bigint {
  return bytes.reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
}

/** Narrows a height, a count or an amount of fuel. No chain reaches a value at which that would round. */
export function toNumber(value: bigint): number {
  const number = Number(value);
  demand(Number.isSafeInteger(number), "WELL_FORMED", `The number ${value} is too large for a height or a count.`);
  return number;
}
