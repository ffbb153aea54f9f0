/** A gateway's answer repeats what its receipt states. People read the answer, so the two must agree. */

import { compare } from "../encoding/bytes.js";
import { fieldsOf, fieldText, isObject, type JsonObject, sameJson } from "../encoding/json.js";
import { quote } from "../encoding/quote.js";
import { demand } from "../errors.js";
import type { KeyValue } from "../state/entries.js";
import { Path } from "../state/path.js";
import type { Version } from "./evidence.js";
import { listedKeys, type PartStatement, partsOf, type Statement } from "./statement.js";

const VALUE_FIELDS = ["key", "value", "valueBase64", "absent", "writtenAt"];

export function demandAgreement(answer: JsonObject, statement: Statement, version: Version): void {
  const stated = fieldsOf(statement);
  const parts = partsOf(statement);
  const first = fieldsOf(parts[0]);
  const values = parts.flatMap((part) => ("values" in part && part.values) || []);
  const statedValues = new Map<unknown, KeyValue>(values.map((value) => [value.key, value]));
  const isStated = (claim: JsonObject) => valueAgrees(claim, statedValues.get(claim.key));
  const has = (field: string) => answer[field] !== undefined;

  const agreement = {
    job: sameJson(answer.job, stated.job),
    branch: sameJson(answer.branch, stated.branch),
    functions: sameJson(answer.functions, stated.functions),
    written: sameJson(answer.written, stated.written),
    code: answer.code === fieldsOf(stated.failure).code,
    id: !has("id") || (typeof answer.id === "string" && answer.id.split("@")[0] === stated.id),
    status: !has("status") || answer.status === stated.status,
    height: answer.height === (has("changes") ? first.height : (stated.firstHeight ?? stated.height)),
    key: !has("key") || isStated(answer),
    values: objectsOf(answer.values)?.every(isStated),
    results: pairsAgree(answer.results, listOf(parts, "results"), resultAgrees),
    changes: pairsAgree(answer.changes, listOf(parts, "changes"), (claim, change) =>
      agreeOn(Object.keys(change), claim, change),
    ),
    count: !has("count") || (answer.count === totalCount(parts) && !has("items")),
    items: has("count") || itemsAgree(answer.items, parts, statedValues, version),
    differences: !has("differences"),
    next: version === 1 || answer.next === nextOf(answer, first.limit),
  };
  for (const [field, agrees] of Object.entries(agreement)) {
    demand(agrees === true, "FOLLOWS_FROM_EVIDENCE", `The answer's ${quote(field)} is not what its receipt proves.`);
  }
}

/** A missing list is an empty one. It gives nothing for anything else that is not a list of objects. */
function objectsOf(list: unknown = []): JsonObject[] | undefined {
  return Array.isArray(list) && list.every(isObject) ? list : undefined;
}

function listOf(parts: readonly PartStatement[], field: string): JsonObject[] {
  return parts.flatMap((part) => objectsOf(fieldsOf(part)[field]) ?? []);
}

function pairsAgree<Stated>(
  list: unknown,
  stated: readonly Stated[],
  agrees: (claim: JsonObject, stated: Stated) => boolean,
): boolean {
  const claims = objectsOf(list);
  return claims?.length === stated.length && stated.every((item, index) => agrees(fieldsOf(claims[index]), item));
}

function agreeOn(fields: readonly string[], claim: JsonObject, stated: JsonObject): boolean {
  return fields.every((field) => sameJson(claim[field], stated[field]));
}

function valueAgrees(claim: JsonObject, stated: KeyValue | undefined): boolean {
  if (stated === undefined || !agreeOn(VALUE_FIELDS, claim, fieldsOf(stated))) return false;
  const { field, fieldValue } = claim;
  return fieldValue === undefined || (typeof field === "string" && fieldValue === fieldText(stated.value ?? "", field));
}

function resultAgrees(claim: JsonObject, stated: JsonObject): boolean {
  const isEmptyForPut = stated.key !== undefined && claim.value === "" && claim.valueBase64 === undefined;
  return isEmptyForPut || agreeOn(["value", "valueBase64"], claim, stated);
}

function totalCount(parts: readonly PartStatement[]): number | undefined {
  const counts = parts.filter((part) => part.kind === "count");
  if (counts.length < parts.length) return undefined;
  const total = counts.reduce((sum, { count }) => sum + count, 0);
  return Math.min(total, counts[0]?.limit ?? total);
}

function itemsAgree(
  items: unknown,
  parts: readonly PartStatement[],
  values: ReadonlyMap<unknown, KeyValue>,
  version: Version,
): boolean {
  const listings = parts.filter((part) => part.kind === "listing");
  const keys = listings.flatMap(listedKeys);
  if (version === 1) {
    const listed = new Set<unknown>(keys);
    return objectsOf(items)?.every((item) => listed.has(item.key)) ?? false;
  }
  return pairsAgree(items, inTrieOrder(keys, listings[0]?.reverse), (item, key) =>
    agreeOn(VALUE_FIELDS, item, fieldsOf(values.get(key) ?? { key })),
  );
}

/** The listings of several shards are merged into one. */
function inTrieOrder(keys: readonly string[], reverse = false): string[] {
  const encoded = keys.map((key) => ({ key, bytes: Path.parse(key).key }));
  return encoded.sort((a, b) => compare(a.bytes, b.bytes) * (reverse ? -1 : 1)).map(({ key }) => key);
}

/** Where a full page says that the next one begins. */
function nextOf({ changes, items }: JsonObject, limit: unknown): unknown {
  const page = objectsOf(changes ?? items) ?? [];
  if (page.length !== limit) return undefined;
  const { key, shard = 0, height, position } = fieldsOf(page.at(-1));
  if (changes === undefined) return key;
  return [shard, height, position].every(Number.isInteger) ? `${shard}:${height}:${position}` : null;
}
