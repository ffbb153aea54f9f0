// Prints a line of JSON for each case of an index, so that another verifier's results can be compared with these.
import { loadCases, resultOf } from "./cases.mjs";

const [indexFile] = process.argv.slice(2);
if (indexFile === undefined) {
  console.error("Usage: node verify-all.mjs INDEX_FILE");
  process.exit(2);
}
for (const vector of loadCases(indexFile)) {
  const { exit, rule = null } = resultOf(vector);
  console.log(JSON.stringify({ name: vector.name, exit, rule }));
}
