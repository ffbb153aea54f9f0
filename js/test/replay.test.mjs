// The evidence of a receipt is what real nodes gave, so a gateway that replays it tests the client on real proofs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { base64 } from "@scure/base";
import { decode } from "../dist/encoding/protobuf.js";
import { LightBlockSchema } from "../dist/generated/quorate/engine_pb.js";
import { ProofSchema } from "../dist/generated/quorate/query_pb.js";
import { ReceiptSchema } from "../dist/generated/quorate/receipt_pb.js";
import { Client, trustFromGenesis } from "../dist/index.js";
import { vectors } from "./cases.mjs";
import { fetchOf, GATEWAY, inBase64 } from "./fake-gateway.mjs";

async function replay(name) {
  const { read, receipt, genesis } = vectors().get(name);
  const stated = JSON.parse(read(receipt));
  const { header, otherHeaders, handovers, pages } = decode(ReceiptSchema, base64.decode(stated.evidence));
  const headerAt = (height) =>
    [header, ...otherHeaders].find((block) => block.signedHeader.header.height === BigInt(height));
  const routes = {
    header: ({ height }) => ({ header: inBase64(LightBlockSchema)(headerAt(height)) }),
    handovers: () => ({ handovers: handovers.map(inBase64(LightBlockSchema)) }),
    page: () => ({ proof: inBase64(ProofSchema)(pages.shift()) }),
  };
  const fetch = fetchOf((route, request) => routes[route](request));
  const client = new Client({ gateway: GATEWAY, trust: trustFromGenesis(read(genesis)), fetch });
  return { stated, view: await client.view({ height: stated.height }) };
}

test("values", async () => {
  const { stated, view } = await replay("rules-2-values");
  assert.deepEqual(await view.getAll(stated.values.map(({ key }) => key)), stated.values);
  assert.deepEqual([view.root, view.time], [stated.provedUnder.root, stated.time]);
});

test("a listing of two pages", async () => {
  const { stated, view } = await replay("rules-2-listing-two-pages");
  const names = (await view.ls(stated.key)).map(({ name }) => name);
  assert.deepEqual(names, stated.names);
});

for (const name of ["rules-2-history", "rules-2-history-after", "rules-2-after-handovers"]) {
  test(`the history of ${name}`, async () => {
    const { stated, view } = await replay(name);
    const { key, recursive, limit, beforePosition, fromHeight } = stated;
    const { changes, earlier } = await view.history(key, { recursive, limit, beforePosition, fromHeight });
    assert.deepEqual([changes, earlier], [stated.changes, stated.earlier]);
  });
}

test("a job", async () => {
  const { stated, view } = await replay("rules-2-job");
  assert.deepEqual(await view.job(stated.job.id), stated.job);
});

test("a write that never ran", async () => {
  const { stated, view } = await replay("rules-2-write-never");
  assert.deepEqual(await view.result(stated.id), { id: stated.id, status: "never" });
});
