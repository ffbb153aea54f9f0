import { InputError } from "../errors.js";

const NO_LIMIT = 2 ** 31 - 1;

/** Gives nothing for the two numbers that mean no limit. */
export function parseLimit(limit = 0): number | undefined {
  if (!Number.isInteger(limit) || limit < 0 || limit > NO_LIMIT) {
    throw new InputError(`A limit must be a whole number from 0, which means none, to ${NO_LIMIT}.`);
  }
  return limit === 0 || limit === NO_LIMIT ? undefined : limit;
}
