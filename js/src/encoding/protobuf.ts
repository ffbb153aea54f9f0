import {
  create,
  type DescMessage,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { RefusedError } from "../errors.js";

/** Encodes a message in the one way that is hashed and signed. */
export function encode<Schema extends DescMessage>(schema: Schema, fields: MessageInitShape<Schema>): Uint8Array {
  return toBinary(schema, create(schema, fields));
}

/** Unknown fields are dropped, so a message that has any does not encode to the same bytes again. */
export function decode<Schema extends DescMessage>(schema: Schema, bytes: Uint8Array): MessageShape<Schema> {
  try {
    return fromBinary(schema, bytes, { readUnknownFields: false });
  } catch {
    throw new RefusedError("WELL_FORMED", "The evidence is damaged, and cannot be read.");
  }
}
