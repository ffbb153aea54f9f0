import { sha256 } from "@noble/hashes/sha2.js";
import { randomBytes } from "@noble/hashes/utils.js";
import { isStrictlyValid } from "../chain/signatures.js";
import { join } from "../encoding/bytes.js";
import { encode } from "../encoding/protobuf.js";
import { InputError } from "../errors.js";
import { BodySchema, type Command, CommandSchema } from "../generated/quorate/transaction_pb.js";
import { WriteId } from "../state/write-id.js";
import type { Signer } from "./signer.js";

const ENVELOPE_TAG = join(0, "QTX", 1);
const NONCE_BYTES = 12;
const MAX_ENVELOPE_BYTES = 700_000;

export interface Envelope {
  readonly id: WriteId;
  readonly bytes: Uint8Array;
}

/** The expiry is in seconds since 1970. */
export async function seal(command: Command, chain: string, expiry: bigint, signer: Signer): Promise<Envelope> {
  const body = encode(BodySchema, {
    chainId: chain,
    nonce: randomBytes(NONCE_BYTES),
    expiry,
    signer: signer.publicKey,
    commands: [encode(CommandSchema, command)],
  });
  const signed = join(ENVELOPE_TAG, body);
  const signature = await signer.sign(signed);
  if (!isStrictlyValid(signature, signed, signer.publicKey)) {
    throw new InputError("The signer's signature does not fit its own public key.");
  }
  const bytes = join(signed, signature);
  if (bytes.length > MAX_ENVELOPE_BYTES) throw new InputError(`A transaction may have ${MAX_ENVELOPE_BYTES} bytes.`);
  return { id: new WriteId(expiry, sha256(signed)), bytes };
}
