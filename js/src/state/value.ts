import { base64 } from "@scure/base";
import { toBytes, toText } from "../encoding/bytes.js";

/** A value is any bytes. It is given as text if those are valid UTF-8, and otherwise in base64. */
export type Value =
  { readonly value: string; readonly valueBase64?: never } | { readonly value?: never; readonly valueBase64: string };

export interface NoValue {
  readonly value?: never;
  readonly valueBase64?: never;
}

/** What a write left at a key. */
export type ValueOrDeletion = (Value & { readonly deleted?: never }) | (NoValue & { readonly deleted: true });

export function toValue(bytes: Uint8Array): Value {
  const value = toText(bytes);
  return value === undefined ? { valueBase64: base64.encode(bytes) } : { value };
}

export function toValueOrDeletion(bytes: Uint8Array | undefined): ValueOrDeletion {
  return bytes === undefined ? { deleted: true } : toValue(bytes);
}

/** The bytes of a value, or nothing if there is no value. */
export function bytesOf({ value, valueBase64 }: Value | NoValue): Uint8Array | undefined {
  if (value !== undefined) return toBytes(value);
  return valueBase64 === undefined ? undefined : base64.decode(valueBase64);
}
