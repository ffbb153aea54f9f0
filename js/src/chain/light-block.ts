import { create } from "@bufbuild/protobuf";
import { toBytes } from "../encoding/bytes.js";
import { encode } from "../encoding/protobuf.js";
import {
  type BlockId,
  BlockIdSchema,
  type Header,
  HeaderSchema,
  type LightBlock,
  TimestampSchema,
  VersionsSchema,
  WrappedBytesSchema,
  WrappedNumberSchema,
} from "../generated/quorate/engine_pb.js";
import { merkleRoot } from "./merkle.js";

/** The header that a light block claims to have. Nothing about it is checked. */
export function claimedHeader(block: LightBlock): Header {
  return block.signedHeader?.header ?? create(HeaderSchema);
}

/** The engine always writes a block id's `parts`, even when they are empty. */
export function completeBlockId(id: BlockId | undefined): BlockId {
  return create(BlockIdSchema, { hash: id?.hash, parts: id?.parts ?? {} });
}

export function hashOfHeader(header: Header): Uint8Array {
  const wrapped = (value: Uint8Array) => encode(WrappedBytesSchema, { value });
  return merkleRoot([
    encode(VersionsSchema, header.version ?? {}),
    wrapped(toBytes(header.chainId)),
    encode(WrappedNumberSchema, { value: header.height }),
    encode(TimestampSchema, header.time ?? {}),
    encode(BlockIdSchema, completeBlockId(header.lastBlockId)),
    wrapped(header.lastCommitHash),
    wrapped(header.dataHash),
    wrapped(header.validatorsHash),
    wrapped(header.nextValidatorsHash),
    wrapped(header.consensusHash),
    wrapped(header.appHash),
    wrapped(header.lastResultsHash),
    wrapped(header.evidenceHash),
    wrapped(header.proposerAddress),
  ]);
}
