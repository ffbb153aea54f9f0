// Shows a value, and changes it. Every change is guarded by what the user saw.
import { base64 } from "@scure/base";
import { bytesOf, type Entry } from "quorate-verify";
import { reload } from "../address.js";
import { type Content, el } from "../dom.js";
import { discard, hasDraft, keptField, sending } from "../drafts.js";
import { bytesOfFile, download, fileInput } from "../files.js";
import { act, button } from "../problems.js";
import { isStale, saveReceipt, write } from "../signed.js";
import { news } from "../status.js";
import { trusted } from "../trust.js";
import { canWrite, type Shown, shardOf } from "../views.js";
import { card, count, form, muted, plain } from "../widgets.js";
import type { Place } from "./place.js";

const MOST_BYTES = 512 * 1024;

export function editor({ key }: Place, shown: Shown, entry: Entry | undefined): HTMLElement {
  const { view } = shown;
  const seen = entry && bytesOf(entry);
  const isText = entry?.valueBase64 === undefined;
  const editable = canWrite(shown) && isText;
  const draft = `value of ${key}`;
  const text = el("textarea", {
    id: "value",
    ariaLabel: "Value",
    value: entry?.value ?? "",
    placeholder: seen ? "" : "Proved to have no value",
    readOnly: !editable,
    spellcheck: false,
  });
  text.rows = Math.min(16, Math.max(3, text.value.split("\n").length, text.value.length / 80));
  if (editable) keptField(draft, text);
  // A text area has only line feeds, so the value's own line ends are put back.
  const lineEnd = entry?.value?.match(/\r\n?/)?.[0] ?? "\n";
  const isMixed = new Set(entry?.value?.match(/\r\n|\r|\n/g)).size > 1;

  const store = async (bytes: Uint8Array, drafts: string[] = []) => {
    const height = await sending(drafts, () => putInstead(key, seen, bytes));
    reload();
    return `Verified: written at height ${height}.`;
  };
  const upload = fileInput("upload", ([file]) =>
    act(upload, async () => {
      if (file && file.size > MOST_BYTES)
        throw new Error(
          `A value has at most ${count(MOST_BYTES, "byte")}, and that file has ${file.size.toLocaleString("en")}. Nothing was written.`,
        );
      return file && store(await bytesOfFile(file));
    }),
  );
  const giveUp = async () => {
    discard(draft);
    reload();
    return undefined;
  };
  const receipt = () =>
    saveReceipt(
      "get",
      { key, height: view.height, shard: shardOf(view) },
      [key, view.height],
      (part) => part.kind === "values" && part.height === view.height && part.values[0]?.key === key,
    );
  const save = button("save", "Save", () =>
    store(new TextEncoder().encode(text.value.replaceAll("\n", lineEnd)), [draft]),
  );
  save.className = "primary";
  return card(
    ["Value", seen && muted(`${count(seen.length, "byte")}, written at height ${entry.writtenAt}`)],
    editable &&
      hasDraft(draft) && [
        el("p.caution", { id: "draft" }, "You have a draft that is not saved."),
        el("p.muted", seen ? "The value as it is now:" : "The key has no value now."),
        seen && el("pre", entry.value),
        el("p.muted", "Your draft:"),
      ],
    isText ? text : el("p.muted", "It is not text. Download it to see it."),
    editable &&
      isMixed &&
      el(
        "p.caution",
        "Its lines end in several ways. Saving it makes them all alike. To keep them, download and upload it.",
      ),
    el(
      "div.row",
      editable && [save, hasDraft(draft) && button("discard", "Discard draft", giveUp)],
      canWrite(shown) && el("label.button", "Upload", upload),
      seen && button("download", "Download", async () => void download([key.replace(/.*\//, "")], "", seen)),
      button("value-receipt", "Download receipt", receipt),
      canWrite(shown) && seen && button("delete", "Delete value", () => deleteValue(key, seen)),
      canWrite(shown) &&
        Boolean(entry?.children) &&
        button("delete-tree", "Delete subtree", () => deleteTree(key, view.height)),
    ),
  );
}

export function adder(place: Place): Content {
  const [nameDraft, valueDraft] = [`name in ${place.key}`, `new value in ${place.key}`];
  const name = keptField(
    nameDraft,
    el("input", { id: "new-name", placeholder: "name", ariaLabel: "New key's name", required: true }),
  );
  const text = keptField(
    valueDraft,
    el("textarea.wide", { id: "new-value", rows: 1, placeholder: "value", ariaLabel: "New key's value" }),
  );
  const add = async () => {
    const height = await sending([nameDraft, valueDraft], () =>
      putInstead(place.child(name.value), undefined, new TextEncoder().encode(text.value)),
    );
    reload();
    return `Verified: written at height ${height}.`;
  };
  return form((element) => act(element, add), name, text, el("button", { id: "add" }, "Add"));
}

/** Stores a value in place of the one that the user saw, and returns the height at which the key got it. */
async function putInstead(key: string, seen: Uint8Array | undefined, wanted: Uint8Array): Promise<number> {
  const valueBase64 = base64.encode(wanted);
  const isWanted = (bytes: Uint8Array | undefined) => bytes !== undefined && base64.encode(bytes) === valueBase64;
  const guard = seen ? { ifValueBase64: base64.encode(seen) } : { ifAbsent: true };
  try {
    const isMeant = (step: Entry | { key?: string }) => step.key === key.replace(/^\/|\/$/g, "");
    return (
      await write("put", { key, valueBase64, ...guard }, ({ results }) =>
        results.some((step) => isMeant(step) && isWanted(bytesOf(step))),
      )
    ).height;
  } catch (error) {
    if (!isStale(error)) throw error;
    // An earlier click, whose answer was lost, may have written it already.
    const now = await trusted().client.get(key);
    if (now.writtenAt !== undefined && isWanted(bytesOf(now))) return now.writtenAt;
    if (seen) throw await staleError(key, "Nothing was written, and your draft is kept.");
    reload();
    throw new Error(`${plain(key)} has a value already, so nothing was written. Your draft is kept.`);
  }
}

async function deleteValue(key: string, seen: Uint8Array): Promise<string | undefined> {
  if (!confirm(`Delete the value of ${plain(key)}?`)) return undefined;
  // biome-ignore lint/suspicious/noThenProperty: The gateway names a transaction's steps so.
  const body = { if: [{ key, test: "equals", valueBase64: base64.encode(seen) }], then: [{ op: "del", key }] };
  const { branch, height } = await write(
    "txn",
    body,
    (ran) => ran.branch === "else" || ran.results[0]?.deleted === key,
  );
  if (branch === "else") throw await staleError(key, "Nothing was deleted.");
  reload();
  return `Verified: deleted at height ${height}.`;
}

async function deleteTree(key: string, seenHeight: number): Promise<string | undefined> {
  if (!confirm(`Delete ${plain(key)} and every key beneath it? More than 500 values go in several steps.`))
    return undefined;
  try {
    await write("del", { key, recursive: true, ifUnchangedSince: seenHeight }, ({ results }) =>
      results.every(({ deleted }) => `${deleted}/`.startsWith(`${key}/`)),
    );
  } catch (error) {
    if (isStale(error)) throw await staleError(key, "Nothing was deleted.", true);
    // It may have stopped part way.
    reload();
    throw error;
  }
  const left = await trusted().client.entry(key);
  reload();
  return left
    ? "The values that you saw are deleted. Others have been written there since, and are kept."
    : "Verified: nothing is left there.";
}

/** Shows the newer state, and says who changed it. */
async function staleError(key: string, consequence: string, recursive = false): Promise<Error> {
  const [last] = (await trusted().client.history(key, { recursive, limit: 1 })).changes;
  reload();
  if (!last) return new Error(`${plain(key)} is no longer as this page had it. ${consequence}`);
  const who =
    last.signer === news.status?.signer
      ? "with the key that this console signs with, perhaps by you in another tab"
      : last.signer
        ? `by the key ${last.signer.slice(0, 12)}`
        : "by an unsigned write";
  return new Error(
    `${plain(last.key)} was ${last.deleted ? "deleted" : "written"} at height ${last.height}, ${who}. ${consequence}`,
  );
}
