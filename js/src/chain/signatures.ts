import { ed25519 } from "@noble/curves/ed25519.js";

/** Judges a vote as the engine does, by ZIP-215, which allows non-canonical points and keys of small order. */
export function isValidVote(signature: Uint8Array, message: Uint8Array, key: Uint8Array): boolean {
  return hasValidSizes(signature, key) && ed25519.verify(signature, message, key, { zip215: true });
}

/** Judges a signature by the strict rule. Whatever passes this is also a valid vote. */
export function isStrictlyValid(signature: Uint8Array, message: Uint8Array, key: Uint8Array): boolean {
  return hasValidSizes(signature, key) && ed25519.verify(signature, message, key, { zip215: false });
}

function hasValidSizes(signature: Uint8Array, key: Uint8Array): boolean {
  return signature.length === 64 && key.length === 32;
}
