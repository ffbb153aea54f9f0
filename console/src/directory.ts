// Searches the directory, and lists what the nodes say of themselves.
import { go, link } from "./address.js";
import { type Content, el } from "./dom.js";
import { ask } from "./gateway.js";
import { later } from "./problems.js";
import { badge, card, count, form, hash, muted, plain } from "./widgets.js";

interface Found {
  readonly key: string;
  readonly records: Readonly<Record<string, string>>;
}

const ENDS = {
  complete: "The search was complete.",
  limit: "There may be more.",
  expired: "The search ran out of time, so there may be more.",
  partial: "A part of the directory did not answer, so there may be more.",
};

export function directory(parameters: URLSearchParams): Content {
  const asked = parameters.get("terms") ?? "";
  const field = el("input.wide", {
    id: "terms",
    value: asked,
    placeholder: "diskSpace > 10G",
    ariaLabel: "Conditions",
  });
  const results = later(async () => {
    const { nodes, end } = await ask<{ nodes: Found[]; end: keyof typeof ENDS }>("directory", {
      term: conditionsIn(asked),
    });
    return [
      el(end === "complete" ? "p.muted" : "p.caution", `${count(nodes.length, "node")}. ${ENDS[end]}`),
      el("div.tiles", { id: "found" }, nodes.map(tile)),
    ];
  });
  return card(
    ["Directory", badge("plain", "hints, not proved")],
    form(() => go(link("directory", { terms: field.value })), field, el("button", "Find")),
    results,
  );
}

/** Spaces part the conditions, except around a comparison, and between a number and its unit. */
function conditionsIn(text: string): string[] {
  return text
    .replace(/\s*([!=<>]=?)\s*/g, "$1")
    .replace(/(?<=[0-9])\s+(?=[kmgt]i?b?(\s|$))/gi, "")
    .split(/\s+/)
    .filter(Boolean);
}

function tile({ key, records: { endpoint, ...rest } }: Found): HTMLElement {
  return el(
    "div.tile",
    el("div.row", el("code.strong", plain(endpoint ?? "")), hash(key)),
    el(
      "dl",
      Object.entries(rest).map(([name, value]) => [el("dt", muted(name)), el("dd", plain(value))]),
    ),
  );
}
