import { hex } from "@scure/base";
import { fromBigEndian, fromHex32, join, u64 } from "../encoding/bytes.js";
import { quote } from "../encoding/quote.js";
import { demand, InputError } from "../errors.js";

/** Names one command of one envelope. */
export class WriteId {
  constructor(
    /** In seconds since 1970. */
    readonly expiry: bigint,
    readonly hash: Uint8Array,
    readonly command = 0,
    /** The chain that it was sent to, which the id of an unsettled write ends with. */
    readonly chain?: string,
  ) {}

  static parse(text: string): WriteId {
    const [, expiry, digits, command = "0", chain] = /^(\d{1,12})-(\w+)(?:\.(\d{1,4}))?(?:@(.+))?$/.exec(text) ?? [];
    const hash = fromHex32(digits);
    if (expiry === undefined || hash === undefined || BigInt(expiry) === 0n) {
      throw new InputError(`${quote(text)} is not the id of a write.`);
    }
    return new WriteId(BigInt(expiry), hash, Number(command), chain);
  }

  static fromEnvelope(envelope: Uint8Array, command: number): WriteId {
    demand(envelope.length === 40, "WELL_FORMED", "A change does not name the write that made it.");
    return new WriteId(fromBigEndian(envelope.subarray(0, 8)), envelope.subarray(8), command);
  }

  /** The envelope's id as keys and records have it. */
  get envelope(): Uint8Array {
    return join(u64(this.expiry), this.hash);
  }

  /** The id as records and receipts have it, which is without the chain. */
  toString(): string {
    return `${this.expiry}-${hex.encode(this.hash)}${this.command === 0 ? "" : `.${this.command}`}`;
  }
}
