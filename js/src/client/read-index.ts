import { leadsToRoot } from "../chain/merkle.js";
import { isStrictlyValid } from "../chain/signatures.js";
import { powerOf, type Validator, ValidatorSet } from "../chain/validator-set.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { equal, join } from "../encoding/bytes.js";
import { encode } from "../encoding/protobuf.js";
import { demand } from "../errors.js";
import { ReadIndexSchema, type SignedReadIndex } from "../generated/quorate/query_pb.js";
import type { ClaimedNewest } from "./relay.js";

const READ_INDEX_TAG = join(0, "QRI", 1);

/** A validator who vouched for the state, with the time on its clock in milliseconds since 1970. */
interface Signer extends Validator {
  readonly time: bigint;
}

/**
 * Checks that a quorum, after it saw the nonce, knew of no change later than the header's state.
 * It gives the time by those validators' clocks.
 */
export function proveNewest(header: VerifiedHeader, claim: ClaimedNewest, nonce: Uint8Array): bigint {
  const validators = new ValidatorSet(claim.nextValidators);
  demand(
    equal(validators.hash, header.nextValidatorsHash),
    "KNOWN_VALIDATORS",
    `The gateway lists other validators than the header of block ${header.height} names.`,
  );
  // Going by the members gives each one say, however often the gateway repeats an index.
  const signers = validators.members.flatMap((validator) => {
    const signed = claim.indexes.find(({ signer }) => equal(signer, validator.key));
    return signed?.index && vouchesFor(signed, header, nonce) ? [{ ...validator, time: signed.index.time }] : [];
  });
  demand(
    validators.isQuorum(signers),
    "FRESH",
    `Too few validators vouch that the state after block ${header.stateHeight} is the newest.`,
  );
  return medianTime(signers);
}

function vouchesFor(signed: SignedReadIndex, header: VerifiedHeader, nonce: Uint8Array): boolean {
  const { index, signer, signature } = signed;
  return (
    index?.chainId === header.chain &&
    index.height <= header.stateHeight &&
    leadsToRoot(nonce, signed, index.nonces) &&
    isStrictlyValid(signature, join(READ_INDEX_TAG, encode(ReadIndexSchema, index)), signer)
  );
}

/** It is weighted by power, so that many small validators cannot move it outside the honest clocks. */
function medianTime(signers: readonly Signer[]): bigint {
  const total = powerOf(signers);
  let median = 0n;
  let passed = 0n;
  for (const { time, power } of signers.toSorted((a, b) => Number(a.time - b.time))) {
    if (2n * passed <= total) median = time;
    passed += power;
  }
  return median;
}
