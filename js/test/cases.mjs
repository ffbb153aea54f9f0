import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { RefusedError, trustFromGenesis, UncheckableError, verifyReceipt } from "../dist/index.js";

export const VECTORS = fileURLToPath(new URL("../../spec/vectors", import.meta.url));

/** Loads an index in the format of spec/vectors. Each case gets `read`, for the files that it names. */
export function loadCases(indexFile) {
  const read = (name) => readFileSync(resolve(dirname(indexFile), name));
  return JSON.parse(readFileSync(indexFile, "utf8")).vectors.map((vector) => ({ ...vector, read }));
}

/** The conformance vectors, by their names. */
export function vectors() {
  return new Map(loadCases(resolve(VECTORS, "index.json")).map((vector) => [vector.name, vector]));
}

export function verifyCase({ receipt, genesis, verdict, document, read }) {
  return verifyReceipt(read(receipt), {
    trust: trustFromGenesis(read(genesis)),
    verdicts: verdict ? [read(verdict)] : [],
    document: document ? read(document) : undefined,
  });
}

/** The exit code that the command line would give, and for a refusal its rule. */
export function resultOf(vector) {
  try {
    verifyCase(vector);
    return { exit: 0 };
  } catch (error) {
    if (error instanceof RefusedError) return { exit: 4, rule: error.rule };
    if (error instanceof UncheckableError) return { exit: 2 };
    throw error;
  }
}
