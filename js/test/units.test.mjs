import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { describe, test } from "node:test";
import { hex } from "@scure/base";
import { leadsToRoot, merkleRoot } from "../dist/chain/merkle.js";
import { fromBase64, join, joinAll } from "../dist/encoding/bytes.js";
import { fieldText, parseExactJson, sameJson, writeJson } from "../dist/encoding/json.js";
import { formatNanos } from "../dist/encoding/time.js";
import { sized, varint } from "../dist/encoding/varint.js";
import {
  generateSigner,
  quote,
  signerFromKeyFile,
  signerFromPem,
  trustFromGenesis,
  trustFromRoots,
  verifyReceipt,
} from "../dist/index.js";
import { Path } from "../dist/state/path.js";
import { encodeNodes, parseNodes } from "../dist/trie/nodes.js";
import { vectors, verifyCase } from "./cases.mjs";

describe("encodings", () => {
  test("a time has the fewest decimals that hold it", () => {
    const seconds = [0n, 250_000_000n, 1000n, 1n].map((nanos) => formatNanos(nanos).slice(17));
    assert.deepEqual(seconds, ["00Z", "00.250Z", "00.000001Z", "00.000000001Z"]);
  });

  test("base64 has one form", () => {
    for (const text of ["QQ", "QR==", "QQ==\n", "-_=="]) assert.equal(fromBase64(text), undefined);
  });

  test("JSON keeps 64 bits, and a fraction equals no whole number", () => {
    const text = '{"n":18446744073709551615}';
    assert.equal(writeJson(parseExactJson(text, "It")), text);
    for (const one of ["1.0", "1e0"]) assert.ok(!sameJson(parseExactJson(one, "It"), 1));
  });

  test("a field twice is refused, however it is spelled", () => {
    assert.throws(() => parseExactJson('[{"a":1,"\\u0061":1}]', "It"), { rule: "WELL_FORMED" });
  });

  test("a field named __proto__ is a field like any other", () => {
    assert.ok(!sameJson(parseExactJson('{"__proto__":{}}', "It"), {}));
  });

  test("a field that is no string is its JSON without spaces", () => {
    assert.equal(fieldText('{"f": {"2": 1.50, "1": "a b"}}', "f"), '{"2":1.50,"1":"a b"}');
  });

  test("quoted text hides nothing", () => {
    assert.equal(quote('é "\\\n\u202e\u200b\u00a0\u{e0041}'), String.raw`"é \"\\\n\u202e\u200b\u00a0\u{e0041}"`);
  });

  test("a path has the key that the specification gives", () => {
    assert.equal(hex.encode(Path.parse("/a/b/").key), "0261016200");
    for (const path of ["/", "a", "a/b/é"]) assert.equal(String(Path.fromKey(Path.parse(path).key)), path);
    for (const path of ["//", "a//b", "a\n", "\ud800", "n".repeat(256)]) assert.throws(() => Path.parse(path));
  });
});

describe("proofs", () => {
  test("a Merkle path must be used whole, from a position in the tree", () => {
    const items = [join(1), join(2), join(3)];
    const path = [merkleRoot(items.slice(0, 2))];
    const leads = (position, hashes) => leadsToRoot(items[2], { position, count: 3, path: hashes }, merkleRoot(items));
    assert.deepEqual([leads(2, path), leads(3, path), leads(2, [...path, ...path])], [true, false, false]);
  });

  test("the deepest trie does not overflow the stack", () => {
    const hidden = new Uint8Array(33);
    const forks = Array.from({ length: 65_536 }, (_, crit) => join(varint(2 + crit), hidden));
    const nodes = joinAll([...forks, join(1, sized(new Uint8Array(8192)), 0)]);
    const trie = parseNodes(nodes);
    assert.deepEqual(encodeNodes(trie.top, new Set([...trie.forks, ...trie.leaves]), new Set()), nodes);
  });
});

describe("receipts", () => {
  const vector = vectors().get("rules-2-write");
  const trust = trustFromGenesis(vector.read(vector.genesis));

  test("whatever is no receipt cannot be checked", () => {
    const deep = "[".repeat(100_000) + "]".repeat(100_000);
    for (const file of ["", "null", "[]", '{"receipt":7}', deep, Uint8Array.of(0xff), undefined]) {
      assert.throws(() => verifyReceipt(file, { trust }), { name: "UncheckableError" });
    }
  });

  test("no sentence has a control or an invisible character", () => {
    for (const good of [...vectors().values()].filter(({ exit }) => exit === 0)) {
      const { proved, assumed } = verifyCase(good);
      for (const sentence of [...proved, ...assumed]) assert.doesNotMatch(sentence, /\p{C}|\p{Zl}|undefined/u);
    }
  });

  test("a receipt says which shards it leaves out", () => {
    assert.match(
      verifyCase(vectors().get("shards-listing-of-a-directory")).assumed.join(),
      /nothing of the keys on shard/,
    );
    assert.match(verifyCase(vectors().get("shards-listing")).proved.join(), /"\/" on shard 1 alone/);
  });

  test("the roots of a genesis have its fingerprint", () => {
    assert.equal(trustFromRoots(trust.roots).fingerprint, trust.fingerprint);
    assert.throws(() => trustFromRoots([{ ...trust.roots[0], height: 0 }]), { name: "UncheckableError" });
  });
});

describe("signers", () => {
  test("a key file gives the key back, unless it is damaged", () => {
    const signer = generateSigner();
    assert.deepEqual(signerFromKeyFile(signer.toKeyFile()).publicKey, signer.publicKey);
    const damaged = JSON.stringify({ ...JSON.parse(signer.toKeyFile()), seed: "00".repeat(32) });
    assert.throws(() => signerFromKeyFile(damaged), { name: "InputError" });
  });

  test("a PEM file must hold an Ed25519 key", () => {
    const pemOf = ({ privateKey }) => privateKey.export({ format: "pem", type: "pkcs8" });
    const pair = generateKeyPairSync("ed25519");
    const publicKey = Buffer.from(signerFromPem(pemOf(pair)).publicKey).toString("base64url");
    assert.equal(publicKey, pair.publicKey.export({ format: "jwk" }).x);
    assert.throws(() => signerFromPem(pemOf(generateKeyPairSync("x25519"))), { name: "InputError" });
  });
});
