import { quote } from "../encoding/quote.js";
import { InputError } from "../errors.js";

/** Refuses an option that is not known. Were it ignored, a misspelt guard would let its write run unguarded. */
export function checkOptions<Options extends object>(options: Options, known: readonly (keyof Options)[]): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name as keyof Options));
  if (unknown !== undefined) {
    throw new InputError(`This request has no option ${quote(unknown)}. It has: ${known.join(", ")}.`);
  }
}
