// Follows the nodes' health and the newest blocks.
import { api, badge, card, count, el, hash, link, problem, time } from "./page.js";

/** A node this many heights behind the best is not merely a moment late. */
const BEHIND = 3;
const STALE_SECONDS = 60;

export function chain() {
  const nodes = el("div.tiles", { id: "nodes" });
  const blocks = el("div", { id: "blocks" }, el("p.muted", "Verifying…"));
  let fetched;
  let busy = false;
  async function update(status) {
    nodes.replaceChildren(...status.nodes.map((node) => tile(node, status.height)));
    if (busy || status.height == null || status.height === fetched) return;
    busy = true;
    try {
      const answer = await api("blocks", { limit: 10 });
      blocks.replaceChildren(
        ...(answer.blocks.length ? answer.blocks.map(block) : [el("p.muted", "No block has had a transaction yet.")]),
      );
      fetched = status.height;
    } catch (error) {
      blocks.replaceChildren(problem(error));
    }
    busy = false;
  }
  return {
    element: el(
      "div.stack",
      card("Nodes", nodes),
      card(["Blocks with transactions", badge("good", "verified")], blocks),
    ),
    update,
  };
}

function tile(node, best) {
  const late = best - node.height > BEHIND || node.ageSeconds > STALE_SECONDS;
  return el(
    "div.tile",
    el(
      "div.row",
      el("code", node.address),
      node.error ? badge("bad", "failing") : late ? badge("warn", "behind") : badge("good", "well"),
    ),
    el("p.muted", node.error ?? `Proves height ${node.height}, signed ${node.ageSeconds} s ago.`),
  );
}

function block({ height, hash: id, time: when, commands, commandCount }) {
  const row = (command) =>
    el(
      "tr",
      el("td.wide", el("code.value", command.text)),
      el("td", command.signer ? hash(command.signer) : el("span.muted", "unsigned")),
      el("td", badge(command.outcome === "ok" ? "good" : "warn", command.outcome)),
    );
  return el(
    "article.block",
    el(
      "div.row",
      el("a.strong", { href: link("tree", { height }) }, `Block ${height}`),
      hash(id),
      time(when),
      el("span.muted", count(commandCount, "command")),
    ),
    el("table", el("tbody", commands.map(row))),
  );
}
