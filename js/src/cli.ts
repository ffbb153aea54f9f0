#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { writeJson } from "./encoding/json.js";
import { quote, RefusedError, trustFromGenesis, UncheckableError, verifyReceipt } from "./index.js";

const VERIFIED = 0;
const UNCHECKABLE = 2;
const REFUSED = 4;

const USAGE = "Usage: quorate-verify RECEIPT --genesis FILE [--verdict FILE] [--file DOCUMENT] [--json]";
const HELP = `${USAGE}

Checks a Quorate receipt, without a network or a clock.

  --genesis FILE    The genesis to trust. Get it from a source of your own.
  --verdict FILE    Refuse what this verdict rules out. It may be given more than once.
  --file DOCUMENT   Also demand that the receipt is of this document.
  --json            Print one JSON object.

The exit code is 0 if the receipt is verified, 2 if it cannot be checked, and 4 if it is refused.`;

function run(args: string[]): void {
  const { values: options, positionals } = parseArguments(args);
  const [receipt, ...surplus] = positionals;
  if (options.help) {
    console.log(HELP);
    return;
  }
  if (receipt === undefined || surplus.length > 0 || options.genesis === undefined) throw new UncheckableError(USAGE);

  const trust = trustFromGenesis(read(options.genesis));
  const { statement, proved, assumed } = verifyReceipt(read(receipt), {
    trust,
    verdicts: options.verdict?.map(read),
    document: options.file === undefined ? undefined : read(options.file),
  });
  if (options.json) {
    console.log(writeJson({ ok: true, statement, proved, assumed, fingerprint: trust.fingerprint }));
    return;
  }
  for (const sentence of proved) console.log(`PROVED: ${sentence}`);
  for (const sentence of assumed) console.log(`ASSUMED: ${sentence}`);
  console.log(`FINGERPRINT: ${trust.fingerprint}`);
  console.log("OK");
}

function parseArguments(args: string[]) {
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: {
        genesis: { type: "string" },
        verdict: { type: "string", multiple: true },
        file: { type: "string" },
        json: { type: "boolean" },
        help: { type: "boolean", short: "h" },
      },
    });
  } catch (cause) {
    throw new UncheckableError(USAGE, { cause });
  }
}

function read(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw new UncheckableError(`The file ${quote(path)} does not exist, or cannot be read.`, { cause });
  }
}

function main(args: string[]): number {
  try {
    run(args);
    return VERIFIED;
  } catch (error) {
    if (!(error instanceof RefusedError || error instanceof UncheckableError)) throw error;
    const rule = error instanceof RefusedError ? error.rule : undefined;
    const line = `BAD : ${error.message}${rule ? ` (${rule})` : ""}`;
    console.log(args.includes("--json") ? JSON.stringify({ ok: false, error: error.message, rule }) : line);
    return rule ? REFUSED : UNCHECKABLE;
  }
}

process.exitCode = main(process.argv.slice(2));
