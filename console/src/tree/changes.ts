// Lists the changes at and beneath a key, newest first, through every shard that has had it.
import type { Change, Entry, View } from "quorate-verify";
import { link } from "../address.js";
import { el } from "../dom.js";
import { button, later } from "../problems.js";
import { trusted } from "../trust.js";
import { shardOf } from "../views.js";
import { card, plain, signer, table, time, value } from "../widgets.js";
import type { Place } from "./place.js";

const FIRST_PAGE = 8;
const PAGE = 50;

export function changes({ key }: Place, newest: View, entry: Entry | undefined): HTMLElement {
  // A key without a leaf may be a directory that was deleted.
  const recursive = !entry || entry.children > 0 || Boolean(entry.absent);
  const rows = el("tbody");
  const end = el("p.muted");
  let next: { open: () => Promise<View>; beforePosition?: number } = { open: async () => newest };
  const row = (change: Change, view: View) =>
    el(
      "tr",
      el(
        "td",
        el(
          "a",
          { href: link("tree", { key: change.key, height: change.height, shard: shardOf(view) }) },
          String(change.height),
        ),
      ),
      recursive && el("td.name", plain(change.key)),
      el("td.wide", value(change)),
      el("td.optional", signer(change.signer)),
      el("td.optional", time(change.time)),
    );
  const loadPage = async (limit: number) => {
    const view = await next.open();
    const page = await view.history(key, { recursive, limit, beforePosition: next.beforePosition });
    rows.append(...page.changes.map((change) => row(change, view)));
    const { client, trust } = trusted();
    const { earlier } = page;
    const isBeforeTrust =
      earlier?.shard === view.shard &&
      trust.roots.some((root) => root.chain === view.chain && earlier.height < root.height);
    next = {
      open: () => client.view({ height: earlier?.height, shard: earlier?.shard || undefined }),
      beforePosition: page.changes[limit - 1]?.position,
    };
    more.hidden = !earlier || isBeforeTrust;
    end.textContent = isBeforeTrust
      ? "Any earlier changes are from before this chain's genesis."
      : earlier
        ? ""
        : `It is proved that there were ${rows.hasChildNodes() ? "no others" : "none"}.`;
    return undefined;
  };
  const more = button("more-changes", "Show earlier changes", () => loadPage(PAGE));
  const titles = ["Height", ...(recursive ? ["Key"] : []), "Value", "Signer", "Time"];
  return card(
    recursive ? "Changes here and beneath" : "Changes",
    later(async () => {
      await loadPage(FIRST_PAGE);
      return el(
        "div",
        { id: "history" },
        table("", rows.hasChildNodes() ? titles : [], rows, ["Signer", "Time"]),
        end,
        more,
      );
    }),
  );
}
