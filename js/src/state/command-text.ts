/** Writes a command exactly as a receipt states it, so no wording here can change without breaking old receipts. */

import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import { NO_BYTES, toBytes, toText } from "../encoding/bytes.js";
import { RefusedError } from "../errors.js";
import type { Command, Expression, Guard, RunOn, Statement } from "../generated/quorate/transaction_pb.js";
import { Path } from "./path.js";

/** A guard's `test`. */
export const GuardTest = {
  present: 1,
  absent: 2,
  equals: 3,
  differs: 4,
  below: 5,
  atMost: 6,
  above: 7,
  atLeast: 8,
} as const;

const COMPARISONS: Record<number, string> = {
  [GuardTest.below]: "<",
  [GuardTest.atMost]: "<=",
  [GuardTest.above]: ">",
  [GuardTest.atLeast]: ">=",
};

const SHORT_ESCAPES: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const CONTROL = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/u;

export function commandText(command: Command): string {
  const steps = (statements: Statement[]) => statements.map(statementText).join("; ");
  const then = steps(command.then) || "(nothing)";
  const lent = command.lent.map((prefix) => ` --lend ${keyText(prefix)}`).join("");
  if (command.guards.length === 0) return then + lent;
  const otherwise = command.otherwise.length === 0 ? "" : ` else ${steps(command.otherwise)}`;
  return `if ${command.guards.map(guardText).join(" and ")} then ${then}${otherwise}${lent}`;
}

export function expressionText(expression: Expression | undefined): string {
  const kind = expression?.kind;
  switch (kind?.case) {
    case "literal":
      return quoted(kind.value);
    case "key":
      return keyText(kind.value);
    case "call":
      return `${kind.value.name}(${kind.value.arguments.map(expressionText).join(",")})`;
    default:
      throw malformed();
  }
}

function guardText({ key, test, operand }: Guard): string {
  if (test === GuardTest.present) return `${keyText(key)} present`;
  if (test === GuardTest.absent) return `${keyText(key)} absent`;
  if (test === GuardTest.equals) return `${keyText(key)}=${quoted(operand)}`;
  if (test === GuardTest.differs) return `${keyText(key)}!=${quoted(operand)}`;
  const [comparison, number] = [COMPARISONS[test], toText(operand)];
  if (comparison === undefined || number === undefined) throw malformed();
  return keyText(key) + comparison + number;
}

function statementText({ kind }: Statement): string {
  switch (kind.case) {
    case "put":
      return `${keyText(kind.value.key)}=${expressionText(kind.value.value)}`;
    case "delete":
      return `del ${kind.value.recursive ? "-r " : ""}${keyText(kind.value.key)}`;
    case "run":
      return `run ${expressionText(kind.value)}`;
    case "runOn":
      return runOnText(kind.value);
    case "grant":
    case "revoke":
      return `${kind.case} ${hex.encode(kind.value.holder)} ${keyText(kind.value.prefix)}`;
    case "grantCall":
      return `grant ${hex.encode(kind.value.holder)} --call ${kind.value.function}`;
    case "revokeCall":
      return `revoke ${hex.encode(kind.value.holder)} --call ${kind.value.function}`;
    case "addValidator":
      return `validators add ${kind.value.name} ${hex.encode(kind.value.key)} --power ${kind.value.power}`;
    case "removeValidator":
      return `validators remove ${hex.encode(kind.value)}`;
    case "addAdmin":
      return `admins add ${hex.encode(kind.value)}`;
    case "removeAdmin":
      return `admins remove ${hex.encode(kind.value)}`;
    case "rotateAdmin":
      return `admins rotate ${hex.encode(kind.value.from)} ${hex.encode(kind.value.to)}`;
    case "setThreshold":
      return `admins threshold ${kind.value}`;
    case "withdraw":
      return `admins withdraw ${hex.encode(kind.value)}`;
    case "deploy":
      return `fn deploy ${kind.value.name} ${digestText(sha256(kind.value.module))}`;
    case "deployUploaded":
      return `fn deploy ${kind.value.name} ${digestText(kind.value.code)}`;
    case "uploadPart":
      return `fn upload ${kind.value.name} ${kind.value.index} ${digestText(sha256(kind.value.content))}`;
    case "removeFunction":
      return `fn remove ${kind.value}`;
    case "home":
      return `shards home ${keyText(String(Path.parse(kind.value.key).directory))} ${kind.value.shard}`;
    case "move":
      return `shards move ${keyText(kind.value.key)} ${kind.value.shard}`;
    case "trustShard": {
      const { chainId, from, validators, nodes } = kind.value;
      return `shards trust ${wordText(chainId)} ${from} ${hex.encode(validators)} ${wordText(nodes.join(","))}`;
    }
    case "submitJob": {
      const { call, out, fuel, seconds } = kind.value;
      return `job submit ${expressionText(call)}${out && ` --out ${keyText(out)}`} --fuel ${fuel} --deadline ${seconds}s`;
    }
    case "cancelJob":
      return `job cancel ${kind.value}`;
    case "voteOnJob":
      return `job vote ${kind.value.vote?.number ?? 0} ${digestText(kind.value.vote?.outcome ?? NO_BYTES)}`;
    case undefined:
      throw malformed();
  }
}

function runOnText({ call, evidence }: RunOn): string {
  const sources = evidence.map(
    ({ shard, header }) => `shard ${shard} at height ${(header?.signedHeader?.header?.height ?? 0n) - 1n}`,
  );
  return `run ${expressionText(call)} on ${sources.join(", ")}`;
}

function digestText(hash: Uint8Array): string {
  return `sha256:${hex.encode(hash)}`;
}

function keyText(key: string): string {
  return /^[\w./-]+$/.test(key) ? key : `/${quoted(toBytes(key))}`;
}

function wordText(word: string): string {
  return /^$|^["\s]|\s$/.test(word) || CONTROL.test(word) ? quoted(toBytes(word)) : word;
}

function quoted(bytes: Uint8Array): string {
  const text = toText(bytes);
  const characters = text === undefined ? Array.from(bytes, escapeByte) : Array.from(text, escapeCharacter);
  return `"${characters.join("")}"`;
}

function escapeByte(byte: number): string {
  return byte < 0x80 ? escapeCharacter(String.fromCharCode(byte)) : `\\x${byte.toString(16)}`;
}

function escapeCharacter(character: string): string {
  const short = SHORT_ESCAPES[character];
  if (short !== undefined || !CONTROL.test(character)) return short ?? character;
  const code = character.charCodeAt(0);
  return code < 0x80 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}

function malformed(): RefusedError {
  return new RefusedError("WELL_FORMED", "The command is not one that a chain can have run.");
}
