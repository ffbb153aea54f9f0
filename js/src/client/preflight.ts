/** What a client proves from the state before it signs a write. */

import { create } from "@bufbuild/protobuf";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { fromHex32 } from "../encoding/bytes.js";
import { quote } from "../encoding/quote.js";
import { InputError } from "../errors.js";
import { type Called, CalledSchema } from "../generated/quorate/state_pb.js";
import { hasRights, readChain, readDeployedCode } from "../state/catalog.js";
import { Code } from "../state/failure.js";
import type { Reading } from "../state/reading.js";
import type { Draft } from "./draft.js";
import { RejectedError } from "./errors.js";

/** Checks that the chain would run the signer's envelope, and gives the code to which its calls are bound. */
export function* preflight(
  state: VerifiedHeader,
  draft: Draft,
  publicKey: Uint8Array,
  meant: ReadonlyMap<string, string>,
): Reading<Called[]> {
  const { open, rules } = yield* readChain(state);
  const isLending = draft.command.lent.length > 0;
  if (!open && !(yield* hasRights(state, publicKey))) throw new RejectedError({ code: Code.noRights });
  if (rules < 2) {
    if (isLending || meant.size > 0)
      throw new InputError("`lend` and `code` need rules 2, and this chain is on rules 1.");
    return [];
  }

  const bound: Called[] = [];
  for (const name of draft.userFunctions) {
    const code = meant.has(name) ? parseHash(name, meant.get(name)) : yield* deployedCode(state, name, isLending);
    bound.push(create(CalledSchema, { name, code }));
  }
  return bound;
}

function parseHash(name: string, hash: string | undefined): Uint8Array {
  const code = fromHex32(hash);
  if (code === undefined) throw new InputError(`The code of ${quote(name)} must be a SHA-256 hash in hex.`);
  return code;
}

function* deployedCode(state: VerifiedHeader, name: string, isLending: boolean): Reading<Uint8Array> {
  // Whoever may deploy under the name could otherwise choose the code that gets the signer's grants.
  if (isLending)
    throw new InputError(`To lend to ${quote(name)}, give the hash of the code that you mean in \`code\`.`);
  const code = yield* readDeployedCode(state, name);
  if (code === undefined) throw new RejectedError({ code: Code.noSuchFunction, subject: name });
  return code;
}
