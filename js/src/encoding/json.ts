import { parse, tokenize, type ValueNode } from "@humanwhocodes/momoa";
import { demand, UncheckableError } from "../errors.js";
import { toText } from "./bytes.js";
import { quote } from "./quote.js";

/** The content of a file, as text or as its bytes in UTF-8. */
export type FileContent = string | Uint8Array;

export type JsonObject = { readonly [field: string]: unknown };

/** Stands for a number with a fraction or an exponent. It equals nothing that a receipt can state. */
const NOT_WHOLE = Symbol("not a whole number");

/** Parses a file that the caller trusts. The subject begins the sentence of an error, as in "The genesis". */
export function parseJson(file: FileContent, subject: string): unknown {
  try {
    return JSON.parse(textOf(file));
  } catch {
    throw new UncheckableError(`${subject} is not a JSON file.`);
  }
}

/**
 * Parses a file that anyone may have written. `JSON.parse` would round a large number and keep only the last of
 * two fields with one name, so another reader of the same file could see something that was never checked.
 */
export function parseExactJson(file: FileContent, subject: string): unknown {
  // The language's own parser decides what is JSON, since the other one lets control characters into strings.
  parseJson(file, subject);
  const text = textOf(file);
  return exactValue(parse(text, { ranges: true }).body, text);
}

/** The text of a field of a JSON object, or its JSON without spaces if it is not a string. */
export function fieldText(json: string, field: string): string | undefined {
  try {
    if (!isObject(JSON.parse(json))) return undefined;
  } catch {
    return undefined;
  }
  const object = parse(json, { ranges: true }).body;
  const members = object.type === "Object" ? object.members : [];
  const value = members.findLast(({ name }) => name.type === "String" && name.value === field)?.value;
  if (value === undefined || value.type === "String") return value?.value;
  const source = sourceOf(value, json);
  return tokenize(source, { ranges: true })
    .map((token) => sourceOf(token, source))
    .join("");
}

/** A whole number as a `number` where that is exact, and otherwise as a `bigint`. */
export function wholeNumber(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The fields of an object. Anything else has none. */
export function fieldsOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** Whether two values are the same, whatever the order of their fields. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  }
  return isObject(a) && isObject(b) ? differingField(a, b) === undefined : a === b;
}

export function differingField(a: JsonObject, b: JsonObject): string | undefined {
  return Object.keys({ ...a, ...b }).find(
    (field) => Object.hasOwn(a, field) !== Object.hasOwn(b, field) || !sameJson(a[field], b[field]),
  );
}

/** Like `JSON.stringify`, but it also writes a `bigint`. */
export function writeJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(writeJson).join(",")}]`;
  if (!isObject(value)) return typeof value === "bigint" ? String(value) : JSON.stringify(value);
  const fields = Object.entries(value).map(([name, field]) => `${JSON.stringify(name)}:${writeJson(field)}`);
  return `{${fields.join(",")}}`;
}

function textOf(file: FileContent): string {
  const text = typeof file === "string" ? file : (toText(file) ?? "");
  return text.replace(/^\ufeff/, "");
}

function sourceOf(node: { range?: [number, number] }, text: string): string {
  return text.slice(node.range?.[0], node.range?.[1]);
}

function exactValue(node: ValueNode, text: string): unknown {
  switch (node.type) {
    case "Object": {
      const fields = new Map<string, unknown>();
      for (const member of node.members) {
        const name = member.name.type === "String" ? member.name.value : member.name.name;
        demand(!fields.has(name), "WELL_FORMED", `The file has the field ${quote(name)} twice.`);
        fields.set(name, exactValue(member.value, text));
      }
      return Object.fromEntries(fields);
    }
    case "Array":
      return node.elements.map((element) => exactValue(element.value, text));
    case "Number": {
      const source = sourceOf(node, text);
      return /^-?\d{1,20}$/.test(source) ? wholeNumber(BigInt(source)) : NOT_WHOLE;
    }
    case "String":
    case "Boolean":
      return node.value;
    default:
      return null;
  }
}
