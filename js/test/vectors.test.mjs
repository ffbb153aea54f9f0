import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { hex } from "@scure/base";
import { isStrictlyValid, isValidVote } from "../dist/chain/signatures.js";
import { resultOf, vectors } from "./cases.mjs";

describe("the conformance vectors", () => {
  for (const vector of vectors().values()) {
    const { name, exit, rule } = vector;
    test(name, () => assert.deepEqual(resultOf(vector), rule ? { exit, rule } : { exit }));
  }
});

describe("the edge cases of Ed25519", () => {
  const message = new TextEncoder().encode("quorate");
  const table = readFileSync(new URL("../../spec/signatures.csv", import.meta.url), "utf8");
  for (const row of table.trim().split("\n").slice(1)) {
    const [name, valid, vote, key, signature] = row.split(",");
    test(name, () => {
      const signed = [hex.decode(signature), message, hex.decode(key)];
      assert.equal(String(isStrictlyValid(...signed)), valid);
      assert.equal(String(isValidVote(...signed)), vote);
    });
  }
});
