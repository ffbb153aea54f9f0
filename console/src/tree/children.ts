// Lists a key's children, or a range of them, a page at a time.
import type { View } from "quorate-verify";
import { go } from "../address.js";
import { type Content, el } from "../dom.js";
import { button, later } from "../problems.js";
import { count, form, muted, plain, table, value } from "../widgets.js";
import type { Place } from "./place.js";

const PAGE = 100;
/** A list that is shorter than this needs no range. */
const LONG = 8;

export function children(place: Place, view: View, total: number): Content {
  const { parameters } = place;
  const range = {
    from: parameters.get("from") || undefined,
    to: parameters.get("to") || undefined,
    reverse: parameters.has("reverse"),
  };
  const rows = el("tbody");
  let after: string | undefined;
  const loadPage = async () => {
    const items = await view.ls(place.key, { ...range, after, limit: PAGE + 1, values: true });
    for (const item of items.slice(0, PAGE)) {
      after = item.key;
      rows.append(
        el(
          "tr",
          el("td.name", el("a", { href: place.linkTo(item.key) }, plain(item.name))),
          el("td.wide", !item.absent && value(item)),
          el("td", item.children > 0 && muted(count(item.children, "key"))),
        ),
      );
    }
    more.hidden = items.length <= PAGE;
    return undefined;
  };
  const more = button("more-keys", "Show more", loadPage);
  return [
    (total > LONG || Boolean(range.from ?? range.to) || range.reverse) && rangeChooser(place, range),
    later(async () => {
      await loadPage();
      return after === undefined
        ? el("p.muted", "It is proved that there are none in that range.")
        : [table("children", [], rows), more];
    }),
  ];
}

function rangeChooser(place: Place, range: { from?: string; to?: string; reverse: boolean }): HTMLElement {
  const from = el("input.wide", {
    id: "from",
    value: range.from ?? "",
    placeholder: "from this name",
    ariaLabel: "From this name",
  });
  const to = el("input.wide", {
    id: "to",
    value: range.to ?? "",
    placeholder: "before this name",
    ariaLabel: "Before this name",
  });
  const reverse = el("input", { id: "reverse", type: "checkbox", checked: range.reverse });
  const show = () =>
    go(place.linkTo(place.key, { from: from.value || null, to: to.value || null, reverse: reverse.checked || null }));
  return form(show, from, to, el("label", reverse, " Last first"), el("button", { id: "show-range" }, "Show"));
}
