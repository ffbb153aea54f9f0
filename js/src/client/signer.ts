import { ed25519 } from "@noble/curves/ed25519.js";
import { randomBytes } from "@noble/hashes/utils.js";
import { hex } from "@scure/base";
import { fromBase64, fromHex32, NO_BYTES } from "../encoding/bytes.js";
import { type FileContent, fieldsOf, parseJson } from "../encoding/json.js";
import { InputError } from "../errors.js";

const SEED_BYTES = 32;

// An Ed25519 key in PKCS#8 has one layout (RFC 8410), in which only the length and the version can vary.
const PKCS8_IN_HEX = /^30[0-7].02010[01]300506032b657004220420(.{64})/;
const PEM = /-----BEGIN PRIVATE KEY-----([^-]*)-----END PRIVATE KEY-----/;

/** An Ed25519 key. Its secret may lie elsewhere, as in a hardware token. */
export interface Signer {
  readonly publicKey: Uint8Array;
  sign(message: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

export function signerFromSeed(seed: Uint8Array): Signer {
  if (seed.length !== SEED_BYTES) throw new InputError(`A seed must have ${SEED_BYTES} bytes.`);
  const secret = Uint8Array.from(seed);
  return { publicKey: ed25519.getPublicKey(secret), sign: (message) => ed25519.sign(message, secret) };
}

/** Takes the JSON of `keys/NAME.json`. */
export function signerFromKeyFile(file: FileContent): Signer {
  const { version, seed, publicKey } = parseKeyFile(file);
  const secret = fromHex32(seed);
  if (secret === undefined) throw new InputError("The file is not a Quorate key file, as it has no seed.");
  if (version !== 1) throw new InputError("The key file is not of version 1, which this release knows.");
  const signer = signerFromSeed(secret);
  if (hex.encode(signer.publicKey) !== publicKey) {
    throw new InputError("The key file is damaged, as its public key does not belong to its seed.");
  }
  return signer;
}

/** Takes an unencrypted key in PKCS#8, such as `openssl genpkey -algorithm ed25519` writes. */
export function signerFromPem(pem: string): Signer {
  const der = fromBase64(PEM.exec(pem)?.[1]?.replace(/\s/g, ""));
  const seed = fromHex32(PKCS8_IN_HEX.exec(hex.encode(der ?? NO_BYTES))?.[1]);
  if (seed === undefined) throw new InputError("The text is not an unencrypted Ed25519 private key in PKCS#8.");
  return signerFromSeed(seed);
}

/** Makes a new key. To keep it, store what `toKeyFile` gives where nobody else can read it. */
export function generateSigner(): Signer & { toKeyFile(): string } {
  const seed = randomBytes(SEED_BYTES);
  const signer = signerFromSeed(seed);
  const toKeyFile = () =>
    JSON.stringify({ version: 1, publicKey: hex.encode(signer.publicKey), seed: hex.encode(seed) });
  return { ...signer, toKeyFile };
}

function parseKeyFile(file: FileContent) {
  try {
    return fieldsOf(parseJson(file, "The key file"));
  } catch {
    throw new InputError("The file is not a Quorate key file, as it is not JSON.");
  }
}
