import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { VECTORS, vectors } from "./cases.mjs";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const all = [...vectors().values()];

function run(...args) {
  return spawnSync(process.execPath, [CLI, ...args], { cwd: VECTORS, encoding: "utf8" });
}

function runCase({ receipt, genesis, verdict, document }, ...more) {
  const options = [...(verdict ? ["--verdict", verdict] : []), ...(document ? ["--file", document] : [])];
  return run(receipt, "--genesis", genesis, ...options, ...more);
}

test("a verified receipt ends in OK", () => {
  const { status, stdout } = runCase(all.find(({ exit, document }) => exit === 0 && document));
  assert.equal(status, 0);
  assert.match(stdout, /^(PROVED: .*\n)+(ASSUMED: .*\n)+FINGERPRINT: [0-9a-f]{64}\nOK\n$/);
});

test("a refusal is exit 4, and names its rule", () => {
  const convicted = all.find(({ rule }) => rule === "NOT_CONVICTED");
  const { status, stdout } = runCase(convicted, "--json");
  assert.deepEqual([status, JSON.parse(stdout).rule], [4, "NOT_CONVICTED"]);
  assert.match(runCase(convicted).stdout, /^BAD : .*NOT_CONVICTED.*\n$/);
});

test("wrong usage and a missing file are exit 2", () => {
  for (const args of [[], ["--unknown"], ["missing.json", "--genesis", all[0].genesis]]) {
    const { status, stdout } = run(...args);
    assert.deepEqual([status, stdout.slice(0, 6)], [2, "BAD : "]);
  }
});
