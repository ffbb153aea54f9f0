import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { base64 } from "@scure/base";
import { fromBase64 } from "../encoding/bytes.js";
import { decode, encode } from "../encoding/protobuf.js";
import { demand } from "../errors.js";
import { type LightBlock, LightBlockSchema, type Validator, ValidatorSchema } from "../generated/quorate/engine_pb.js";
import {
  type Proof,
  ProofSchema,
  QuerySchema,
  type SignedReadIndex,
  SignedReadIndexSchema,
} from "../generated/quorate/query_pb.js";
import type { PageQuery } from "../trie/page.js";
import type { Gateway } from "./gateway.js";

const MALFORMED = "The gateway's answer lacks the evidence that was asked for.";

/** A gateway's claim that a header's state is the newest. */
export interface ClaimedNewest {
  readonly header: LightBlock;
  readonly nextValidators: readonly Validator[];
  readonly indexes: readonly SignedReadIndex[];
}

/** The relay routes of one chain. Everything that they give is a claim, and none of it is verified here. */
export class Relay {
  readonly #gateway: Gateway;
  readonly #shard: Record<string, string>;

  constructor(gateway: Gateway, shard: number) {
    this.#gateway = gateway;
    this.#shard = shard === 0 ? {} : { shard: String(shard) };
  }

  async newest(nonce: Uint8Array): Promise<ClaimedNewest> {
    const reply = await this.#gateway.request("newest", this.#shard, { nonce: base64.encode(nonce) });
    return {
      header: message(LightBlockSchema, reply.header),
      nextValidators: messages(ValidatorSchema, reply.nextValidators),
      indexes: messages(SignedReadIndexSchema, reply.indexes),
    };
  }

  /** Without a height, it asks for the highest header that the gateway has. */
  async header(height?: number): Promise<LightBlock> {
    const parameters = height === undefined ? this.#shard : { ...this.#shard, height: String(height) };
    return message(LightBlockSchema, (await this.#gateway.request("header", parameters)).header);
  }

  async handovers(below: bigint): Promise<LightBlock[]> {
    const reply = await this.#gateway.request("handovers", { ...this.#shard, below: String(below) });
    return messages(LightBlockSchema, reply.handovers);
  }

  async page({ trie, ranges, wants, reverse, limit }: PageQuery): Promise<Proof> {
    const query = encode(QuerySchema, {
      height: BigInt(trie.height),
      ranges: [...ranges],
      attachments: typeof wants === "function",
      changes: trie.changes,
      limit: Number.isFinite(limit) ? limit : 0,
      reverse,
    });
    const reply = await this.#gateway.request("page", this.#shard, { query: base64.encode(query) });
    return message(ProofSchema, reply.proof);
  }

  async envelope(envelope: Uint8Array): Promise<void> {
    await this.#gateway.request("envelope", this.#shard, { envelope: base64.encode(envelope) });
  }
}

function message<Schema extends DescMessage>(schema: Schema, field: unknown): MessageShape<Schema> {
  const bytes = fromBase64(field);
  demand(bytes !== undefined, "WELL_FORMED", MALFORMED);
  return decode(schema, bytes);
}

function messages<Schema extends DescMessage>(schema: Schema, field: unknown): MessageShape<Schema>[] {
  demand(Array.isArray(field), "WELL_FORMED", MALFORMED);
  return field.map((item) => message(schema, item));
}
