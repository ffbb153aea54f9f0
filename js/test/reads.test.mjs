import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { base64 } from "@scure/base";
import { join } from "../dist/encoding/bytes.js";
import { encode } from "../dist/encoding/protobuf.js";
import { LocationSchema } from "../dist/generated/quorate/shard_pb.js";
import { DeployedSchema, PowerSchema } from "../dist/generated/quorate/state_pb.js";
import { Path } from "../dist/state/path.js";
import { systemKey } from "../dist/state/system-keys.js";
import { BLOCK_SECONDS, FakeChain, START_SECONDS } from "./fake-chain.mjs";
import { clientOf, failure, honest, refusedBy } from "./fake-gateway.mjs";

/** After block N, the key `n` holds N. */
function countingChain(blocks) {
  const chain = new FakeChain();
  for (let height = 1; height <= blocks; height++) chain.put("n", String(height)).commit();
  return chain;
}

const timeOfState = (height, offset = 0) =>
  new Date(1000 * Number(START_SECONDS + BLOCK_SECONDS * BigInt(height + 1)) + offset);

describe("through an honest gateway", () => {
  test("a view gives values, absences and listings", async () => {
    const view = await clientOf([new FakeChain().put("d/a", "1").put("d/b", "2").put("d/c", "3").commit()]).view();
    assert.deepEqual(await view.getAll(["/d/b/", "none"]), [
      { key: "d/b", value: "2", writtenAt: 1 },
      { key: "none", absent: true },
    ]);
    assert.equal(await view.entry("none"), undefined);
    assert.deepEqual(await view.ls("d", { reverse: true, after: "d/c", limit: 1, values: true }), [
      { key: "d/b", name: "b", value: "2", writtenAt: 1, children: 0 },
    ]);
    assert.equal(await view.count("d", { from: "b" }), 2);
    assert.equal(view.validators.filter(({ signed }) => signed).length, 4);
  });

  test("a path leads from the root to the key", async () => {
    const view = await clientOf([countingChain(1)]).view();
    const { forks, found } = await view.path("n");
    assert.deepEqual([forks[0].hash, found], [view.root, true]);
    assert.equal((await view.path("none")).found, false);
  });

  test("functions and validators have their names", async () => {
    const key = new Uint8Array(32);
    const chain = new FakeChain()
      .setRecord(systemKey.function("pay"), encode(DeployedSchema, { code: key, deployer: key, height: 7n }))
      .setRecord(join(0x12, key), encode(PowerSchema, { name: "node1" }))
      .commit();
    const zeros = "00".repeat(32);
    assert.deepEqual(await clientOf([chain]).functions(), [{ name: "pay", hash: zeros, deployer: zeros, height: 7 }]);
    assert.deepEqual(await clientOf([chain]).validatorNames(), new Map([[zeros, "node1"]]));
  });

  test("the client follows handovers, and can still read from before them", async () => {
    const chain = countingChain(1).commit({ handOver: true }).commit({ handOver: true }).put("n", "new").commit();
    const client = clientOf([chain]);
    assert.equal((await client.get("n")).value, "new");
    assert.equal((await client.get("n", { height: 1 })).value, "1");
  });

  test("a moment gives the last state at or before it", async () => {
    const client = clientOf([countingChain(6)]);
    for (const height of [0, 1, 3, 5, 6]) {
      assert.equal((await client.view({ at: timeOfState(height) })).height, height);
      assert.equal((await client.view({ at: timeOfState(height, 9999) })).height, height);
    }
    await assert.rejects(client.view({ at: timeOfState(0, -1) }), { name: "InputError" });
  });

  test("a moment is found although older headers are pruned", async () => {
    const header = (chain, request) => (request.height < 6 ? failure(410, "pruned") : honest.header(chain, request));
    const client = clientOf([countingChain(7)], { header });
    assert.equal((await client.view({ at: timeOfState(5) })).height, 5);
    await assert.rejects(client.view({ at: timeOfState(4) }), { name: "GatewayError", status: 410 });
  });

  test("a verdict also stops a view that was opened before it", async () => {
    const chain = countingChain(3);
    const client = clientOf([chain]);
    const view = await client.view();
    client.addVerdict(JSON.stringify({ format: "quorate-verdict", chain: chain.id, kind: "faulty-quorum", height: 3 }));
    await assert.rejects(view.get("n"), refusedBy("NOT_CONVICTED"));
    assert.equal((await client.get("n", { height: 2 })).value, "2");
  });
});

describe("a gateway that lies", () => {
  const changed = (change) => ({
    newest: (chain, request) => {
      const reply = honest.newest(chain, request);
      return { ...reply, ...change(reply, chain, request) };
    },
  });
  const stranger = new FakeChain().put("n", "forged").commit().commit().commit();
  const lies = {
    "with an old header": ["FRESH", changed((_, chain) => honest.header(chain, { height: 2 }))],
    "with the indexes of another read": [
      "FRESH",
      changed((_, chain) => honest.newest(chain, { nonce: base64.encode(new Uint8Array(32)) })),
    ],
    "with one index many times": ["FRESH", changed(({ indexes }) => ({ indexes: indexes.fill(indexes[0]) }))],
    "with the indexes of other validators": [
      "KNOWN_VALIDATORS",
      changed(({ header }, _, request) => ({ ...honest.newest(stranger, request), header })),
    ],
    "with a chain of its own": ["KNOWN_VALIDATORS", changed((_, __, request) => honest.newest(stranger, request))],
    "with a forged value": ["PROOF_ROOT", { page: (_, request) => honest.page(stranger, request) }],
    "with no proof": ["WELL_FORMED", { page: () => ({}) }],
  };
  for (const [lie, [rule, routes]] of Object.entries(lies)) {
    test(lie, () => assert.rejects(clientOf([countingChain(3)], routes).get("n"), refusedBy(rule)));
  }

  test("with another height than was asked for", async () => {
    const client = clientOf([countingChain(3)], { header: (chain) => honest.header(chain, {}) });
    await assert.rejects(client.get("n", { height: 1 }), refusedBy("ASKED_HEIGHT"));
  });

  test("cannot take a stale read back behind what the client has seen", async () => {
    const client = clientOf([countingChain(3)], { header: (chain) => honest.header(chain, { height: 2 }) });
    await client.view();
    assert.equal((await client.get("n", { stale: true })).value, "3");
  });
});

describe("a gateway that fails", () => {
  test("gives its status", async () => {
    const client = clientOf([new FakeChain()], { newest: () => failure(503, "busy") });
    await assert.rejects(client.get("n"), { name: "GatewayError", status: 503, message: /"busy"/ });
  });

  test("gives the status 0 if no answer comes, and has got the token", async () => {
    let authorization;
    const fetch = async (_, { headers }) => {
      authorization = headers.Authorization;
      throw new TypeError("fetch failed");
    };
    const client = clientOf([new FakeChain()], {}, { fetch, token: async () => "secret" });
    await assert.rejects(client.get("n"), { name: "GatewayError", status: 0 });
    assert.equal(authorization, "Bearer secret");
  });
});

describe("with shards", () => {
  const place = (chain, location) =>
    chain.setRecord(systemKey.location(Path.parse("b")), encode(LocationSchema, location));
  const twoShards = () => [
    place(new FakeChain("tree.shard-1"), { shard: 2 }).put("a/x", "1").commit(),
    place(new FakeChain("tree.shard-2"), { shard: 2 }).put("b/x", "2").commit(),
  ];

  test("a key is read from its owner, also after a move", async () => {
    const [first, second] = twoShards();
    const client = clientOf([first, second]);
    assert.deepEqual([(await client.get("a/x")).value, (await client.get("b/x")).value], ["1", "2"]);
    place(first, { shard: 1 }).put("b/x", "moved").commit();
    place(second, { shard: 1 }).commit();
    assert.equal((await client.get("b/x")).value, "moved");
  });

  test("a write goes to the owner of its keys", async () => {
    assert.equal((await clientOf(twoShards()).put("b/y", "3")).shard, 2);
  });

  test("a shard cannot speak for another's key", () =>
    assert.rejects(clientOf(twoShards()).get("b/x", { shard: 1 }), refusedBy("OWNED")));

  test("a read waits until a lock is gone", async () => {
    const [first, second] = twoShards();
    const lock = systemKey.lock(Path.parse("a"));
    first.setRecord(lock, join(1)).commit();
    await assert.rejects(clientOf([first, second], {}, { timeoutMs: 1 }).get("a/x"), refusedBy("OWNED"));
    const newest = (chain, request) => {
      const reply = honest.newest(chain, request);
      first.deleteRecord(lock).commit();
      return reply;
    };
    assert.equal((await clientOf([first, second], { newest }).get("a/x")).value, "1");
  });

  test("a request that spans shards is refused", async () => {
    const client = clientOf(twoShards());
    const spans = { name: "InputError", message: /spans/ };
    await assert.rejects(client.getAll(["a/x", "b/x"]), spans);
    await assert.rejects(client.ls("/"), spans);
    await assert.rejects(client.call("sum", [{ key: "a/x" }, { key: "b/x" }]), spans);
  });
});
