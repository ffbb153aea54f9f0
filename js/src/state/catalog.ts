/** Reads what the system's own keys say of functions, validators and rights. */

import { hex } from "@scure/base";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { join, toNumber, toText } from "../encoding/bytes.js";
import { decode } from "../encoding/protobuf.js";
import { demand } from "../errors.js";
import { type Chain, ChainSchema, DeployedSchema, PowerSchema } from "../generated/quorate/state_pb.js";
import { type Reading, readKeys, readLeaves, readMessage, trieOf } from "./reading.js";
import { rangeOfTable, systemKey, Table } from "./system-keys.js";

export interface DeployedFunction {
  readonly name: string;
  /** The hash of its module. */
  readonly hash: string;
  readonly deployer: string;
  readonly height: number;
}

export function* readChain(state: VerifiedHeader): Reading<Chain> {
  const chain = yield* readMessage(state, systemKey.chain, ChainSchema);
  demand(chain !== undefined, "WELL_FORMED", "The state has no record of its own chain.");
  return chain;
}

export function* readFunctions(state: VerifiedHeader): Reading<DeployedFunction[]> {
  const leaves = yield* readLeaves(trieOf(state), [rangeOfTable(Table.functions)], "records");
  return leaves.map(({ key, record }) => {
    const name = toText(key.subarray(1, -1));
    demand(name !== undefined, "WELL_FORMED", "The name of a function is not text.");
    const { code, deployer, height } = decode(DeployedSchema, record);
    return { name, hash: hex.encode(code), deployer: hex.encode(deployer), height: toNumber(height) };
  });
}

/** The hash of the module that a name stands for, if it stands for any. */
export function* readDeployedCode(state: VerifiedHeader, name: string): Reading<Uint8Array | undefined> {
  return (yield* readMessage(state, systemKey.function(name), DeployedSchema))?.code;
}

/** Maps the public key of each validator that has a name, or had one before its removal, to that name. */
export function* readValidatorNames(state: VerifiedHeader): Reading<Map<string, string>> {
  const leaves = yield* readLeaves(trieOf(state), [rangeOfTable(Table.validators)], "records");
  const names = leaves.map(
    ({ key, record }) => [hex.encode(key.subarray(1)), decode(PowerSchema, record).name] as const,
  );
  return new Map(names.filter(([, name]) => name !== ""));
}

/** Whether a key is an admin or has any grant. Without that, a closed chain does not run its envelopes. */
export function* hasRights(state: VerifiedHeader, publicKey: Uint8Array): Reading<boolean> {
  // No path and no name begins with the byte ff.
  const ranges = [Table.admins, Table.grants, Table.callGrants].map((table) => ({
    from: join(table, publicKey),
    to: join(table, publicKey, 0xff),
  }));
  return (yield* readKeys(trieOf(state), ranges, { limit: 1 })).length > 0;
}
