// Keeps two accounts through a gateway that it does not trust. Every line that it prints has been verified here.
// Run `npm ci && npm run build` in js/ first, and then `npm install` in this folder.
import { readFileSync } from "node:fs";
import { Client, signerFromKeyFile, trustFromGenesis } from "quorate-verify";

const [gateway, genesisFile, keyFile] = process.argv.slice(2);
if (!gateway || !genesisFile || !keyFile) {
  console.error("Usage: node ledger.mjs GATEWAY_URL GENESIS_FILE KEY_FILE");
  process.exit(2);
}

const client = new Client({
  gateway,
  trust: trustFromGenesis(readFileSync(genesisFile)),
  signer: signerFromKeyFile(readFileSync(keyFile)),
  token: process.env.QUORATE_TOKEN,
});

/**
 * Moves an amount if the payer has it, and otherwise changes nothing.
 * @param {string} payer
 * @param {string} payee
 * @param {number} amount
 */
function transfer(payer, payee, amount) {
  return client.txn({
    conditions: [{ key: payer, test: "atLeast", value: amount }],
    steps: [
      { op: "put", key: payer, value: { call: "sum", args: [{ key: payer }, String(-amount)] } },
      { op: "put", key: payee, value: { call: "sum", args: [{ key: payee }, String(amount)] } },
    ],
  });
}

/**
 * @param {string} label
 * @param {import("quorate-verify").WriteResult} result
 */
function report(label, { branch, values, height }) {
  const outcome = branch === "then" ? values.map(({ value }) => value).join(", ") : "the condition did not hold";
  console.log(`${label}: ${outcome} (block ${height})`);
}

report("put ann", await client.put("ledger/ann", "100"));
report("put bob", await client.put("ledger/bob", "20"));
report("transfer 30", await transfer("ledger/ann", "ledger/bob", 30));
report("transfer 500", await transfer("ledger/ann", "ledger/bob", 500));
report("sum", await client.call("sum", [{ key: "ledger/ann" }, { key: "ledger/bob" }]));

// A view is one state, so the listing and the read below are of the same moment.
const view = await client.view({ key: "ledger" });
for (const { key, value } of await view.ls("ledger", { values: true })) console.log(`ls: ${key} = ${value}`);
const { value, writtenAt } = await view.get("ledger/ann");
console.log(`get: ledger/ann = ${value} (written in block ${writtenAt})`);

const signers = view.validators.filter(({ signed }) => signed).length;
console.log(`verified: block ${view.height}, signed by ${signers} of ${view.validators.length} validators`);
