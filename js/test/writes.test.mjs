import assert from "node:assert/strict";
import { test } from "node:test";
import { base64, hex } from "@scure/base";
import { join } from "../dist/encoding/bytes.js";
import { encode } from "../dist/encoding/protobuf.js";
import { DeployedSchema } from "../dist/generated/quorate/state_pb.js";
import { generateSigner } from "../dist/index.js";
import { commandText } from "../dist/state/command-text.js";
import { systemKey } from "../dist/state/system-keys.js";
import { FakeChain } from "./fake-chain.mjs";
import { clientOf, failure, honest } from "./fake-gateway.mjs";

const CODE = "ab".repeat(32);

function chainWithFunction() {
  return new FakeChain()
    .setRecord(systemKey.function("pay"), encode(DeployedSchema, { code: hex.decode(CODE) }))
    .commit();
}

test("a put is settled by its record, and expires by the validators' clocks", async () => {
  const chain = new FakeChain();
  const client = clientOf([chain]);
  const signedAt = chain.seconds;
  const { id, height, branch, values } = await client.put("/a/b/", "10", { ifAbsent: true, requestId: "order 17" });
  const [{ body, command, id: recorded }] = chain.ran;
  assert.deepEqual([id, height, branch, values], [recorded, 1, "then", [{ key: "a/b", value: "10" }]]);
  assert.deepEqual([commandText(command), command.requestId], ['if a/b absent then a/b="10"', "order 17"]);
  assert.equal(body.expiry, signedAt + 30n);
  assert.equal((await client.result(id)).status, "applied");
});

test("a transaction says which branch ran", async () => {
  const chain = new FakeChain();
  chain.outcomeOf = () => ({ otherwise: true, values: [join("1")] });
  const { branch, values } = await clientOf([chain]).txn({
    conditions: [{ key: "a", test: "atLeast", value: 5 }],
    steps: [{ op: "put", key: "a", value: { call: "sum", args: [{ key: "a" }, "-5"] } }],
    otherwise: [{ op: "del", key: "b", recursive: true }],
  });
  assert.equal(commandText(chain.ran[0].command), 'if a>=5 then a=sum(a,"-5") else del -r b');
  assert.deepEqual([branch, values], ["else", [{ deleted: "b", recursive: true, value: "1" }]]);
});

test("a proved failure is a rejection", async () => {
  const chain = new FakeChain();
  chain.outcomeOf = () => ({ code: 27, subject: "x" });
  await assert.rejects(clientOf([chain]).call("get", [{ key: "x" }]), {
    name: "RejectedError",
    code: 27,
    message: /"x"/,
  });
});

test("a proved shortage brings 16 times the fuel, up to the most that a command may have", async () => {
  const chain = new FakeChain();
  chain.outcomeOf = () => ({ code: 23 });
  await assert.rejects(clientOf([chain]).put("a", "1"), { name: "RejectedError", code: 23 });
  const fuel = chain.ran.map(({ command }) => command.fuel);
  assert.deepEqual(fuel, [fuel[0], 16n * fuel[0], 256n * fuel[0], 32_000_000n]);
});

test("a write that the gateway refuses and then submits is applied", async () => {
  const envelope = (chain, request) => {
    if (chain.ran.length === 0) honest.envelope(chain, request);
    return failure(409, "rejected");
  };
  assert.equal((await clientOf([new FakeChain()], { envelope }).put("a", "1")).status, "applied");
});

test("a write that the gateway drops is rejected only once its expiry is proved", async () => {
  const chain = new FakeChain();
  const expiry = chain.seconds + 30n;
  const header = (_, request) => honest.header(chain.commit(), request);
  await assert.rejects(clientOf([chain], { envelope: () => ({}), header }).put("a", "1"), {
    name: "RejectedError",
    code: 5,
  });
  assert.ok(chain.seconds > expiry);
});

test("a write that one node takes and drops is sent again", async () => {
  let sent = 0;
  const envelope = (chain, request) => (sent++ === 0 ? {} : honest.envelope(chain, request));
  assert.equal((await clientOf([new FakeChain()], { envelope }).put("a", "1")).status, "applied");
});

test("a misspelt option is refused, and not half obeyed", async () => {
  const chain = new FakeChain();
  const client = clientOf([chain]);
  const refused = (message) => ({ name: "InputError", message });
  await assert.rejects(client.txn({ if: [], steps: [{ op: "del", key: "a" }] }), refused(/"if".*conditions/));
  await assert.rejects(client.put("a", "1", { ifvalue: "9" }), refused(/"ifvalue".*ifValue/));
  await assert.rejects(client.put("a", "1", { ifValue: undefined }), refused(/ifAbsent/));
  await assert.rejects(client.del("a", { ifValue: "9" }), refused(/"ifValue"/));
  await assert.rejects(client.get("a", { heigth: 3 }), refused(/"heigth"/));
  await assert.rejects(client.ls("a", { limt: 3 }), refused(/"limt"/));
  await assert.rejects(client.get("a", { at: "2026-01-01T00:00Z" }), refused(/Date/));
  assert.throws(() => clientOf([chain], {}, { gateway: "localhost:1" }), refused(/http/));
  assert.deepEqual(chain.ran, []);
});

test("silence after sending leaves the outcome unknown, and the id settles it later", async (context) => {
  const chain = new FakeChain();
  let now = 0;
  context.mock.method(performance, "now", () => now);
  const header = () => {
    now += 40_000;
    return failure(503, "down");
  };
  const error = await clientOf([chain], { header })
    .put("a", "1")
    .catch((thrown) => thrown);
  assert.deepEqual([error.name, error.id], ["OutcomeUnknownError", `${chain.ran[0].id}@${chain.id}`]);
  assert.equal((await clientOf([chain]).result(error.id)).status, "applied");
});

test("an outcome that its record does not commit to is not believed", async (context) => {
  const chain = new FakeChain();
  let now = 0;
  context.mock.method(performance, "now", () => now);
  const envelope = (_, request) => {
    chain.run(base64.decode(request.envelope));
    chain.blocks.at(-1).leaves.at(-1).attachment[5] ^= 1;
    now = 60_000;
    return {};
  };
  const error = await clientOf([chain], { envelope })
    .put("a", "1")
    .catch((thrown) => thrown);
  assert.deepEqual([error.name, error.cause.rule], ["OutcomeUnknownError", "ATTACHMENT"]);
});

test("a closed chain is sent nothing from a key without rights", async () => {
  const chain = new FakeChain("closed", { open: false });
  const signer = generateSigner();
  const client = clientOf([chain], {}, { signer });
  await assert.rejects(client.put("a", "1"), { name: "RejectedError", code: 9, id: undefined });
  chain.setRecord(join(0x14, signer.publicKey, 0), join(1)).commit();
  await client.put("a", "1");
  assert.equal(chain.ran.length, 1);
});

test("a call is bound to the code that is deployed", async () => {
  const chain = chainWithFunction();
  await clientOf([chain]).call("pay", ["5"], { out: "paid" });
  const bound = chain.ran[0].command.code.map(({ name, code }) => [name, hex.encode(code)]);
  assert.deepEqual(bound, [["pay", CODE]]);
  await assert.rejects(clientOf([chain]).call("other", []), { name: "RejectedError", code: 44 });
});

test("a loan needs the code to be named", async () => {
  const chain = chainWithFunction();
  await assert.rejects(clientOf([chain]).call("pay", [], { lend: ["bank"] }), { name: "InputError" });
  await clientOf([chain]).call("pay", [], { lend: ["bank"], code: { pay: CODE } });
  assert.equal(commandText(chain.ran[0].command), "run pay() --lend bank");
});

test("under rules 1 a call is not bound", async () => {
  const chain = new FakeChain("old", { rules: 1 });
  await clientOf([chain]).call("pay", []);
  assert.deepEqual(chain.ran[0].command.code, []);
});

test("a malformed write is never sent", async () => {
  const chain = new FakeChain();
  const client = clientOf([chain]);
  const steps = [{ op: "del", key: "a" }];
  const attempts = [
    () => client.put("a//b", "1"),
    () => client.put("/", "1"),
    () => client.put("a", 1),
    () => client.put("a", new Uint8Array(512 * 1024 + 1)),
    () => client.call("no such name", []),
    () => client.txn({ steps: [] }),
    () => client.txn({ steps, otherwise: steps }),
    () => client.txn({ steps, conditions: [{ key: "a", test: "below", value: 1.5 }] }),
    () => clientOf([chain], {}, { signer: undefined }).put("a", "1"),
    () => clientOf([chain], {}, { signer: { ...generateSigner(), sign: generateSigner().sign } }).put("a", "1"),
  ];
  for (const attempt of attempts) await assert.rejects(attempt, { name: "InputError" });
  assert.deepEqual(chain.ran, []);
});
