import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import { compare, NO_BYTES } from "../encoding/bytes.js";
import { encode } from "../encoding/protobuf.js";
import { demand } from "../errors.js";
import { ValidatorSchema } from "../generated/quorate/engine_pb.js";
import { merkleRoot } from "./merkle.js";

const MAX_VALIDATORS = 1000;
const POWER_LIMIT = 2n ** 60n;

export interface Validator {
  readonly key: Uint8Array;
  readonly address: Uint8Array;
  readonly power: bigint;
}

/** A validator in the shape of the engine's message. */
interface ListedValidator {
  readonly key?: { readonly ed25519: Uint8Array };
  readonly power: bigint;
}

/** A well-formed list of validators. Only its hash can show that they are a chain's own. */
export class ValidatorSet {
  /** In the engine's order, which is by falling power and then by address. */
  readonly members: readonly Validator[];
  readonly hash: Uint8Array;

  constructor(listed: readonly ListedValidator[]) {
    const complaint = "The list of validators is not one that a chain can have.";
    demand(listed.length >= 1 && listed.length <= MAX_VALIDATORS, "WELL_FORMED", complaint);
    this.members = listed.map(toValidator).sort((a, b) => Number(b.power - a.power) || compare(a.address, b.address));
    demand(
      this.members.every(({ key, power }) => key.length === 32 && power >= 1n) &&
        new Set(this.members.map(({ key }) => hex.encode(key))).size === listed.length &&
        powerOf(this.members) < POWER_LIMIT,
      "WELL_FORMED",
      complaint,
    );
    this.hash = merkleRoot(this.listed().map((validator) => encode(ValidatorSchema, validator)));
  }

  /** Whether these members, of whom none may be given twice, have more than two thirds of the power. */
  isQuorum(signers: readonly Validator[]): boolean {
    return 3n * powerOf(signers) > 2n * powerOf(this.members);
  }

  listed(): ListedValidator[] {
    return this.members.map(({ key, power }) => ({ key: { ed25519: key }, power }));
  }
}

export function powerOf(validators: readonly Validator[]): bigint {
  return validators.reduce((sum, { power }) => sum + power, 0n);
}

function toValidator(listed: ListedValidator): Validator {
  const key = listed.key?.ed25519 ?? NO_BYTES;
  return { key, address: sha256(key).subarray(0, 20), power: listed.power };
}
