import { base64 } from "@scure/base";
import { shardOf } from "../dist/chain/shard.js";
import { decode, encode } from "../dist/encoding/protobuf.js";
import { LightBlockSchema, ValidatorSchema } from "../dist/generated/quorate/engine_pb.js";
import { ProofSchema, QuerySchema, SignedReadIndexSchema } from "../dist/generated/quorate/query_pb.js";
import { Client, generateSigner, trustFromRoots } from "../dist/index.js";

export const GATEWAY = "http://gateway.invalid";

export const inBase64 = (schema) => (message) => base64.encode(encode(schema, message));
export const failure = (status, error) => Response.json({ error }, { status });

const asHeader = ({ lightBlock }) => inBase64(LightBlockSchema)(lightBlock);

/** What an honest gateway answers. A test makes it lie by replacing a route. */
export const honest = {
  newest: (chain, { nonce }) => ({
    header: asHeader(chain.blocks.at(-1)),
    nextValidators: chain.nextValidators.map(inBase64(ValidatorSchema)),
    indexes: chain.readIndexes(base64.decode(nonce)).map(inBase64(SignedReadIndexSchema)),
  }),
  header: (chain, { height = chain.height }) => ({ header: asHeader(chain.blocks[height]) }),
  handovers: (chain, { below }) => ({
    handovers: chain.blocks.filter((block, height) => block.handOver && height < below).map(asHeader),
  }),
  page: (chain, { query }) => {
    const { nodes, leaves } = chain.blocks[decode(QuerySchema, base64.decode(query)).height + 1n];
    const attachments = leaves.flatMap(({ key, attachment }) => (attachment ? [{ key, content: attachment }] : []));
    return { proof: inBase64(ProofSchema)({ nodes, attachments }) };
  },
  envelope: (chain, { envelope }) => {
    chain.run(base64.decode(envelope));
    return {};
  },
};

/** A `fetch` that answers in this process, and opens no connection. */
export function fetchOf(answer) {
  return async (url, { body = "{}" }) => {
    const { pathname, searchParams } = new URL(url);
    const reply = answer(pathname.replace("/v1/relay/", ""), {
      ...Object.fromEntries(searchParams),
      ...JSON.parse(body),
    });
    return reply instanceof Response ? reply : Response.json(reply);
  };
}

export function clientOf(chains, routes = {}, options = {}) {
  const fetch = fetchOf((route, request) => {
    const chain = chains.find(({ id }) => shardOf(id) === Number(request.shard ?? 0));
    return (routes[route] ?? honest[route])(chain, request);
  });
  const trust = trustFromRoots(chains.map((chain) => chain.root));
  return new Client({ gateway: GATEWAY, trust, signer: generateSigner(), fetch, ...options });
}

export const refusedBy = (rule) => ({ name: "RefusedError", rule });
