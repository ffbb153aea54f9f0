// Browses and edits the tree. Each part of the page is of one state, which this browser has verified.
import { go, link } from "../address.js";
import { type Content, el } from "../dom.js";
import { later } from "../problems.js";
import { canWrite, open, type Shown, shardOf, shards } from "../views.js";
import { badge, card, form, muted, plain, time } from "../widgets.js";
import { changes } from "./changes.js";
import { children } from "./children.js";
import { adder, editor } from "./editor.js";
import { Place, ROOT } from "./place.js";
import { proof } from "./proof.js";

export function tree(parameters: URLSearchParams): Content {
  const place = new Place(parameters);
  // Every shard has a part of the root, and heights of its own.
  const parts = place.key === ROOT && place.shard === undefined ? shards() : [place.shard];
  return el(
    "div.stack",
    el("div.bar", crumbs(place), finder(place)),
    parts.length > 1 && stateChooser(place, undefined),
    parts.map((shard, index) =>
      later(
        async () => part(place, await open(place.options(shard)), parts.length > 1, index === 0),
        parts.length === 1 && place.isPast && stateChooser(place, undefined),
      ),
    ),
  );
}

async function part(place: Place, shown: Shown, isOneOfSeveral: boolean, isFirst: boolean): Promise<Content> {
  const { view, caution } = shown;
  const entry = await view.entry(place.key);
  const listing = card(
    [isOneOfSeveral ? `Keys on shard ${view.shard}` : "Keys", muted((entry?.children ?? 0).toLocaleString("en"))],
    entry?.children ? children(place, view, entry.children) : el("p.muted", "It is proved that there are none here."),
    canWrite(shown) && isFirst && adder(place),
  );
  return el(
    "div.stack",
    !isOneOfSeveral && stateChooser(place, shown),
    caution && el("p.caution", caution),
    el(
      "div.columns",
      el("div.stack", place.key !== ROOT && editor(place, shown, entry), listing, changes(place, view, entry)),
      card(
        ["Proof", badge("good", "verified in this browser")],
        later(() => proof(place.key, view)),
      ),
    ),
  );
}

function crumbs(place: Place): HTMLElement {
  const names = place.key === ROOT ? [] : place.key.split("/");
  return el(
    "h1.crumbs",
    el("a", { href: place.linkTo(ROOT) }, "root"),
    names.map((name, i) => [muted("/"), el("a", { href: place.linkTo(names.slice(0, i + 1).join("/")) }, plain(name))]),
  );
}

function finder(place: Place): HTMLElement {
  const key = el("input", { id: "go-to", placeholder: "Go to key", ariaLabel: "Go to key", spellcheck: false });
  return form(() => go(place.linkTo(key.value)), key, el("button", "Go"));
}

function stateChooser({ key, at, isPast }: Place, shown: Shown | undefined): HTMLElement {
  const view = shown?.view;
  const height = el("input.number", { id: "height", type: "number", min: "0", value: String(view?.height ?? "") });
  const showHeight = () =>
    go(link("tree", { key, height: height.value || null, shard: height.value && view ? shardOf(view) : null }));
  const date = el("input", { id: "at", type: "datetime-local", step: "1", value: at ? localTime(new Date(at)) : "" });
  // The whole second that the user names is included.
  const showDate = () =>
    go(
      link("tree", {
        key,
        at: date.value ? new Date(Math.min(Date.now(), new Date(date.value).getTime() + 999)).toISOString() : null,
      }),
    );
  return el(
    "div.bar",
    el(
      "div.row",
      view && [
        badge(shown.isNewest ? "good" : "warn", shown.isNewest ? "newest" : "past"),
        view.shard > 0 && muted(`shard ${view.shard}`),
        time(view.time),
      ],
    ),
    el(
      "div.row",
      view && form(showHeight, el("label", "Height ", height), el("button", { id: "show-height" }, "Show")),
      form(showDate, el("label", "As of ", date), el("button", { id: "show-date" }, "Show")),
      el(
        "button",
        { id: "refresh", onclick: () => go(isPast ? link("tree", { key }) : location.hash || link("tree")) },
        isPast ? "Back to newest" : "Refresh",
      ),
    ),
  );
}

function localTime(date: Date): string {
  return Number.isNaN(date.getTime())
    ? ""
    : new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 19);
}
