import { demand } from "../errors.js";
import { join } from "./bytes.js";

export function varint(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = value;
  for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) bytes.push(0x80 + (rest % 0x80));
  return Uint8Array.of(...bytes, rest);
}

export function sized(bytes: Uint8Array): Uint8Array {
  return join(varint(bytes.length), bytes);
}

/** Reads the formats that are built from varints, and refuses any bytes that are not in their one valid form. */
export class ByteReader {
  readonly #bytes: Uint8Array;
  readonly #complaint: string;
  #offset = 0;

  /** The subject begins the sentence of a refusal, as in "A proof". */
  constructor(bytes: Uint8Array, subject: string) {
    this.#bytes = bytes;
    this.#complaint = `${subject} is damaged.`;
  }

  byte(): number {
    const byte = this.#bytes[this.#offset++];
    demand(byte !== undefined, "WELL_FORMED", this.#complaint);
    return byte;
  }

  bytes(length: number): Uint8Array {
    this.expect(length <= this.#bytes.length - this.#offset);
    this.#offset += length;
    return this.#bytes.subarray(this.#offset - length, this.#offset);
  }

  varint(): number {
    let value = 0;
    for (let weight = 1; ; weight *= 0x80) {
      const byte = this.byte();
      value += (byte & 0x7f) * weight;
      this.expect(Number.isSafeInteger(value) && (byte !== 0 || weight === 1));
      if (byte < 0x80) return value;
    }
  }

  sized(): Uint8Array {
    return this.bytes(this.varint());
  }

  expect(condition: boolean): void {
    demand(condition, "WELL_FORMED", this.#complaint);
  }

  expectEnd(): void {
    this.expect(this.#offset === this.#bytes.length);
  }
}
