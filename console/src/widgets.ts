// The small pieces that every section is made of.
import { bytesOf, quote, type Value } from "quorate-verify";
import { type Content, el } from "./dom.js";

export type Tone = "good" | "warn" | "bad" | "plain";

const SHOWN_CHARACTERS = 200;

export function card(title: Content, ...body: Content[]): HTMLElement {
  return el("section.card", el("h2", title), body);
}

export function badge(tone: Tone, text: string): HTMLElement {
  return el(`span.badge.${tone}`, text);
}

export function muted(...text: Content[]): HTMLElement {
  return el("span.muted", text);
}

export function hash(hex: string): HTMLElement {
  return el("code.hash", { title: hex }, hex.slice(0, 12));
}

/** Shows a whole hash in groups, as people read it to each other. */
export function fingerprint(hex: string): HTMLElement {
  return el("code.fingerprint", hex.replace(/.{8}(?!$)/g, "$& "));
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function time(iso: string): HTMLElement {
  return el("time.muted", { title: iso }, new Date(iso).toLocaleString());
}

export function signer(key: string | null): HTMLElement {
  return key ? hash(key) : muted("unsigned");
}

/** Shows a key or a value as it is, unless it has something that cannot be seen. It is then quoted. */
export function plain(text: string): string {
  return /\p{C}|\p{Zl}|\p{Zp}|^\s|\s$/u.test(text) ? quote(text) : text;
}

/** Shows a value on one line. */
export function value(held: Partial<Record<keyof Value, string>> & { deleted?: true; size?: number }): HTMLElement {
  if (held.deleted) return muted("deleted");
  if (held.valueBase64 !== undefined)
    return muted(count(bytesOf({ valueBase64: held.valueBase64 })?.length ?? 0, "byte"));
  if (held.value === undefined) return muted(held.size === undefined ? "no value" : count(held.size, "byte"));
  if (held.value === "") return muted("empty");
  return el("code.value", plain(held.value.slice(0, SHOWN_CHARACTERS)), held.value.length > SHOWN_CHARACTERS && "…");
}

/** The optional columns are left out on a narrow screen. */
export function table(
  id: string,
  titles: readonly string[],
  body: HTMLTableSectionElement,
  optional: readonly string[] = [],
): HTMLElement {
  const head = el(
    "thead",
    el(
      "tr",
      titles.map((title) => el(optional.includes(title) ? "th.muted.optional" : "th.muted", title)),
    ),
  );
  return el("table", { id }, titles.length > 0 && head, body);
}

/** A form that does its work in the page. */
export function form(submit: (form: HTMLFormElement) => void, ...controls: Content[]): HTMLFormElement {
  const element = el("form.row", controls);
  element.onsubmit = (event) => {
    event.preventDefault();
    submit(element);
  };
  return element;
}
