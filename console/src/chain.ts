// Follows the health of each shard's nodes, and the newest blocks.
import { link, numberIn } from "./address.js";
import { type Content, el, refill } from "./dom.js";
import { ask } from "./gateway.js";
import { button, later, live } from "./problems.js";
import {
  type ChainStatus,
  chainOf,
  conditionOf,
  falseFrom,
  follow,
  type News,
  type NodeStatus,
  news,
} from "./status.js";
import { badge, card, count, hash, muted, plain, signer, type Tone, time } from "./widgets.js";

interface Row {
  readonly text: string;
  readonly step?: string;
  readonly signer: string | null;
  readonly outcome: string;
}

interface Block {
  readonly height: number;
  readonly hash: string;
  readonly time: string;
  readonly commandCount: number;
  readonly commands: readonly Row[];
}

const PAGE = 10;

const CONDITIONS: Record<ReturnType<typeof conditionOf>, [Tone, string?]> = {
  well: ["good"],
  behind: ["warn"],
  failing: ["bad"],
  convicted: ["bad", "It signed a false result."],
  honest: ["good", "It has the right state, and stopped where the others went wrong."],
  waiting: ["warn", "It waits for the chain to be repaired."],
};

export function chain(parameters: URLSearchParams): Content {
  const chains = news.status?.chains ?? [];
  const shard = numberIn(parameters, "shard") ?? chains[0]?.shard;
  const nodes = el("div.stack", { id: "nodes" });
  const showNodes = ({ status, failure }: News) =>
    refill(
      nodes,
      status?.chains.map((one) =>
        card(
          one.shard ? `Nodes of shard ${one.shard}` : "Nodes",
          el(
            "div.tiles",
            one.nodes.map((node) => tile(node, one, !failure)),
          ),
        ),
      ),
    );
  follow(nodes, showNodes);
  showNodes(news);
  const tabs =
    chains.length > 1 &&
    chains.map((one) =>
      el(
        "a.tab",
        { href: link("chain", { shard: one.shard }), ariaCurrent: one.shard === shard ? "page" : null },
        `Shard ${one.shard}`,
      ),
    );
  return el(
    "div.stack",
    nodes,
    card(
      ["Blocks with transactions", badge("plain", "checked by the gateway"), tabs],
      el("div", { id: "blocks" }, blocks(shard, numberIn(parameters, "height"))),
    ),
  );
}

function tile(node: NodeStatus, chain: ChainStatus, isCurrent: boolean): HTMLElement {
  const condition = conditionOf(node, chain);
  const [tone, words] = CONDITIONS[condition];
  return el(
    "div.tile",
    el(
      "div.row",
      el("strong", plain(node.name ?? node.address)),
      isCurrent ? badge(tone, condition) : badge("plain", "unknown"),
    ),
    node.name && el("code.muted", node.address),
    el(
      "p.muted",
      !isCurrent
        ? "The gateway does not say."
        : (words ?? node.error ?? `It proves height ${node.height}, signed ${node.ageSeconds} s ago.`),
    ),
  );
}

function blocks(shard: number | undefined, pinned: number | undefined): HTMLElement {
  const from = falseFrom(chainOf(shard));
  const highest = from === undefined ? pinned : Math.min(pinned ?? Infinity, from - 1);
  const load = async () => {
    const height = highest ?? chainOf(shard)?.height;
    const found = (await ask<{ blocks: Block[] }>("blocks", { shard, height, limit: PAGE + 1 })).blocks;
    const next = found[PAGE];
    return [
      from !== undefined && el("p.caution", `The blocks from ${from} on are left out, as their results are false.`),
      found.length === 0 && el("p.muted", "No block has had a transaction yet."),
      found.slice(0, PAGE).map((one) => block(one, shard)),
      el(
        "div.row",
        pinned !== undefined && el("a", { href: link("chain", { shard }) }, "Newest blocks"),
        next && el("a", { href: link("chain", { shard, height: next.height }) }, "Earlier blocks"),
      ),
    ];
  };
  return highest === undefined ? live(() => chainOf(shard)?.height, load) : later(load);
}

function block(
  { height, hash: id, time: when, commands, commandCount }: Block,
  shard: number | undefined,
): HTMLElement {
  const rows = el("tbody", commands.map(row));
  const isAlone = new URLSearchParams(location.hash.split("?")[1]).get("height") === String(height);
  const more = button(`more-${height}`, "Show more rows", async () => {
    const { blocks } = await ask<{ blocks: Block[] }>("blocks", {
      shard,
      height,
      limit: 1,
      skip: rows.childElementCount,
    });
    rows.append(...(blocks[0]?.commands ?? []).map(row));
    more.hidden = rows.childElementCount >= commandCount;
    return undefined;
  });
  return el(
    "article.block",
    el(
      "div.row",
      el("a.strong", { href: link("tree", { height, shard }) }, `Block ${height}`),
      hash(id),
      time(when),
      muted(count(commandCount, "row")),
    ),
    el("table", rows),
    // The list of the newest blocks moves on, so a block's other rows are read where it stands still.
    commands.length < commandCount &&
      (isAlone ? more : el("a", { href: link("chain", { shard, height }) }, "See all of its rows")),
  );
}

function row({ text, step, signer: key, outcome }: Row): HTMLElement {
  const tone =
    outcome === "ok"
      ? "good"
      : outcome.includes("failed")
        ? "bad"
        : outcome === "taken" || outcome === "repeated"
          ? "plain"
          : "warn";
  return el(
    "tr",
    el(
      "td.wide",
      { title: `${step ?? ""} ${text}` },
      step && muted(`${text ? step.split(" ")[0] : step} `),
      el("code.value", text),
    ),
    el("td.optional", (key || !step) && signer(key)),
    el("td", badge(tone, outcome === "taken" ? "step taken" : outcome)),
  );
}
