import { wholeNumber } from "../encoding/json.js";
import { quote } from "../encoding/quote.js";

/** Why a write or a job failed. The meaning of the subject and the number depends on the code. */
export interface Failure {
  readonly code: number;
  readonly subject: string;
  /** It is a `bigint` only if a `number` could not hold it exactly. */
  readonly number: number | bigint;
}

/** The codes that a client acts on, or finds out for itself. */
export const Code = { expired: 5, noRights: 9, outOfFuel: 23, noSuchFunction: 44 } as const;

const REASONS: Record<number, string> = {
  5: "it expired before it could run",
  9: "the signer has no rights on this chain",
  20: "the signer has no grant to write that key",
  21: "the signer is not an admin",
  22: "there is no such grant",
  23: "it ran out of fuel",
  24: "there is no such operation",
  25: "an operation got the wrong number of arguments",
  26: "an operation needs a key as its argument",
  27: "a key that it needs has no value",
  28: "a value is not an integer",
  29: "an integer has too many digits",
  30: "some values beneath the key are not integers",
  31: "a number is negative",
  32: "an operation got too few arguments",
  33: "a condition met a value that is not an integer",
  34: "its request id was already used for another command",
  35: "that key is a member already",
  36: "that key is not a member",
  37: "it would remove the last validator",
  38: "it would leave fewer admins than the threshold",
  39: "there would be too many validators",
  40: "that key has another name",
  41: "there is no approval to withdraw",
  42: "the module was refused",
  43: "that is the name of a built-in operation",
  44: "there is no such function",
  45: "the function failed",
  46: "the function trapped",
  47: "neither the signer nor the code has a grant to write that key",
  48: "a key is another shard's",
  49: "a key is locked",
  50: "the proof from another shard does not hold",
  51: "it needs too much of other shards",
  52: "a call that was carried to another shard tried to write",
  53: "there is no such shard",
  54: "the function has other code than was meant",
  55: "the code has no grant to write that key, and none was lent",
  56: "the signer has no grant to call that function",
  57: "the signer has no grant to lock that key",
  58: "there is no such grant to call",
  59: "the program exited with an error",
  60: "that function can run only as a job",
  61: "the upload is incomplete",
  62: "the signer has no grant to submit that job",
  63: "too many jobs are pending",
  64: "there is no such job",
  65: "the job has ended",
  66: "the signer did not submit that job",
  67: "the vote is not a validator's",
  68: "the job ran out of fuel",
  69: "the job read too much",
  70: "it was cancelled",
  71: "the job expired",
  72: "it submits a second job in one command",
};

export function toFailure({ code, subject, number }: { code: number; subject: string; number: bigint }): Failure {
  return { code, subject, number: wholeNumber(number) };
}

/** A clause that can follow "because". */
export function reasonFor({ code, subject = "", number = 0 }: Partial<Failure> & { code: number }): string {
  const details = [`code ${code}`];
  if (subject !== "") details.push(`about ${quote(subject)}`);
  if (number !== 0) details.push(`with the number ${number}`);
  return `${REASONS[code] ?? "of a failure that this release does not know"} (${details.join(", ")})`;
}
