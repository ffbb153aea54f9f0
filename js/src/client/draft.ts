import { create } from "@bufbuild/protobuf";
import { toBytes } from "../encoding/bytes.js";
import { quote } from "../encoding/quote.js";
import { InputError } from "../errors.js";
import {
  type Command,
  CommandSchema,
  type Expression,
  ExpressionSchema,
  type Guard,
  GuardSchema,
  type Statement,
  StatementSchema,
} from "../generated/quorate/transaction_pb.js";
import { GuardTest } from "../state/command-text.js";
import { Path } from "../state/path.js";
import type { Argument, Condition, Literal, Step, Transaction } from "./transaction.js";

const BUILT_INS = new Set(["get", "copy", "increment", "sum", "factorial", "hiersum"]);

const MAX_VALUE_BYTES = 512 * 1024;
const MAX_REQUEST_ID_BYTES = 255;
const MAX_LIST_LENGTH = 1000;
const MAX_CALL_DEPTH = 16;

/**
 * A transaction as a command, before it has its fuel and the hashes of its code. A node drops a malformed command
 * without a record, which only its expiry could settle, so every limit is checked here first.
 */
export class Draft {
  readonly command: Command;
  /** Every key that a condition or a step names. */
  readonly paths: Path[] = [];
  /** The name of every call, once for each time that it is made. */
  readonly calls: string[] = [];

  constructor({ conditions = [], steps, otherwise = [], requestId = "", lend = [] }: Transaction) {
    checkInput(steps.length + otherwise.length > 0, "A transaction needs a step.");
    checkInput(conditions.length > 0 || otherwise.length === 0, "Without a condition, `otherwise` could never run.");
    checkInput(
      Math.max(conditions.length + steps.length + otherwise.length, lend.length) <= MAX_LIST_LENGTH,
      `A transaction may have ${MAX_LIST_LENGTH} conditions and steps, and lend as many prefixes.`,
    );
    checkInput(
      toBytes(requestId).length <= MAX_REQUEST_ID_BYTES,
      `A request id may have ${MAX_REQUEST_ID_BYTES} bytes.`,
    );
    this.command = create(CommandSchema, {
      guards: conditions.map((condition) => this.#guard(condition)),
      // biome-ignore lint/suspicious/noThenProperty: The wire format names this field, and a list cannot be awaited.
      then: steps.map((step) => this.#statement(step)),
      otherwise: otherwise.map((step) => this.#statement(step)),
      requestId,
      lent: lend.map((prefix) => String(Path.parse(prefix))),
    });
  }

  /** The names of the deployed functions that it calls, sorted. */
  get userFunctions(): string[] {
    return [...new Set(this.calls)].filter((name) => !BUILT_INS.has(name)).sort();
  }

  #guard(condition: Condition): Guard {
    checkInput(Object.hasOwn(GuardTest, condition.test), `A test is one of ${Object.keys(GuardTest).join(", ")}.`);
    const key = this.#key(condition.key);
    return create(GuardSchema, { key, test: GuardTest[condition.test], operand: operandOf(condition) });
  }

  #statement(step: Step): Statement {
    switch (step.op) {
      case "put": {
        checkInput(!Path.parse(step.key).isRoot, "The root has children only, and cannot hold a value.");
        const put = { key: this.#key(step.key), value: this.#expression(step.value, 0) };
        return create(StatementSchema, { kind: { case: "put", value: put } });
      }
      case "del": {
        const deletion = { key: this.#key(step.key), recursive: step.recursive };
        return create(StatementSchema, { kind: { case: "delete", value: deletion } });
      }
      case "call":
        return create(StatementSchema, { kind: { case: "run", value: this.#call(step.name, step.args, 0) } });
      default:
        throw new InputError("A step's `op` is one of put, del, call.");
    }
  }

  #expression(argument: Argument, depth: number): Expression {
    if (typeof argument === "object" && argument !== null) {
      if ("call" in argument) return this.#call(argument.call, argument.args, depth);
      if ("key" in argument) return create(ExpressionSchema, { kind: { case: "key", value: this.#key(argument.key) } });
    }
    return create(ExpressionSchema, { kind: { case: "literal", value: bytesOfLiteral(argument) } });
  }

  #call(name: string, args: readonly Argument[], depth: number): Expression {
    checkInput(/^[A-Za-z_]\w{0,63}$/.test(name), `${quote(name)} cannot be the name of a function.`);
    checkInput(
      depth < MAX_CALL_DEPTH && args.length <= MAX_LIST_LENGTH,
      `A call may have ${MAX_LIST_LENGTH} arguments, and be nested ${MAX_CALL_DEPTH} deep.`,
    );
    this.calls.push(name);
    const call = { name, arguments: args.map((argument) => this.#expression(argument, depth + 1)) };
    return create(ExpressionSchema, { kind: { case: "call", value: call } });
  }

  #key(key: string): string {
    const path = Path.parse(key);
    this.paths.push(path);
    return String(path);
  }
}

function operandOf(condition: Condition): Uint8Array | undefined {
  switch (condition.test) {
    case "present":
    case "absent":
      return undefined;
    case "equals":
    case "differs":
      return bytesOfLiteral(condition.value);
    default: {
      const integer = String(condition.value);
      checkInput(/^[+-]?\d{1,4096}$/.test(integer), `A comparison needs an integer, and ${quote(integer)} is not one.`);
      return toBytes(integer);
    }
  }
}

function bytesOfLiteral(literal: Literal): Uint8Array {
  checkInput(typeof literal === "string" || literal instanceof Uint8Array, "A value must be a string or a Uint8Array.");
  // A copy, since the command is encoded only after the caller has had a chance to reuse its buffer.
  const bytes = Uint8Array.from(toBytes(literal));
  checkInput(bytes.length <= MAX_VALUE_BYTES, `A value may have ${MAX_VALUE_BYTES} bytes.`);
  return bytes;
}

function checkInput(condition: boolean, message: string): void {
  if (!condition) throw new InputError(message);
}
