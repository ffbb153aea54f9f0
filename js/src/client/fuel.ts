import { encode } from "../encoding/protobuf.js";
import { CommandSchema } from "../generated/quorate/transaction_pb.js";
import type { Draft } from "./draft.js";

const MAX_FUEL = 32_000_000;
const RETRY_FACTOR = 16;

// These are a few times the usual cost, since a shortage wastes a whole block's time. Much more would fill blocks.
const FOR_COMMAND = 20_000;
const FOR_BYTE = 12;
const FOR_LEAF = 4000;
const FOR_CALL = 50_000;
const FOR_USER_FUNCTION = 2_000_000;
const FOR_SUBTREE = 500_000;

export function estimateFuel({ command, paths, calls, userFunctions }: Draft): number {
  // A write also reads and writes the leaf of each ancestor.
  const leaves = paths.reduce((sum, path) => sum + path.lineage.length, 0);
  const subtrees = [...command.then, ...command.otherwise].filter(
    ({ kind }) => kind.case === "delete" && kind.value.recursive,
  );
  const estimate =
    FOR_COMMAND +
    FOR_BYTE * encode(CommandSchema, command).length +
    FOR_LEAF * leaves +
    FOR_CALL * calls.length +
    FOR_USER_FUNCTION * calls.filter((name) => userFunctions.includes(name)).length +
    FOR_SUBTREE * subtrees.length;
  return Math.min(estimate, MAX_FUEL);
}

/** The fuel for the attempt after a proved shortage, or nothing if a command cannot have more. */
export function moreFuel(fuel: number): number | undefined {
  return fuel < MAX_FUEL ? Math.min(RETRY_FACTOR * fuel, MAX_FUEL) : undefined;
}
