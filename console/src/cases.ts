// Lists the Judge's cases, and shows one with what there is to do about it.
import { link } from "./address.js";
import { type Content, el } from "./dom.js";
import { download } from "./files.js";
import { ask, request } from "./gateway.js";
import { button, live } from "./problems.js";
import { type Case, news, type Outputs, type Verdict } from "./status.js";
import { badge, card, hash, muted, plain, table, time, value } from "./widgets.js";

type Side = Parameters<typeof value>[0];

interface Shown {
  readonly verified: boolean;
  readonly finding: string;
  readonly verdict: Verdict;
  readonly signers?: Readonly<Record<string, string>>;
  readonly differences?: readonly { readonly key: string; readonly right: Side; readonly wrong: Side }[];
}

/** A case can also open and close between two looks at the open ones. */
const REFRESH_MS = 10_000;

const RECOVER =
  "Stop relying on anything from that height on. The operators start a new chain from the last right state with 'quorate recover', or on a local cluster with 'quorate cluster repair'.";
const REPAIR =
  "Find out why those nodes went wrong. Then stop each, run 'quorate node repair', and start it again. On a local cluster, 'quorate cluster repair' does that.";
const REPLACE =
  "The chain is sound, but that key cannot be trusted. Replace the validator, with 'quorate validators add' and 'quorate validators remove'.";
const REMEDIES = new Map([
  ["faulty-quorum", RECOVER],
  ["fork", RECOVER],
  ["faulty-minority", REPAIR],
  ["split", REPAIR],
  ["false-accusation", REPAIR],
  ["double-signing", REPLACE],
  ["wrong-job-vote", REPLACE],
  [
    "unreachable",
    "Start the nodes that are silent, or mend the network between them. The chain then goes on by itself.",
  ],
]);

export function cases(parameters: URLSearchParams): Content {
  const verdicts = new Map<string, Shown>();
  // To verify a verdict is to run its block or its job again, so that is done once for each state of a case.
  const verdictOf = async ({ id, updatedAt }: Case) => {
    const shown = verdicts.get(id + updatedAt) ?? (await ask<Shown>("case", { id }));
    verdicts.set(id + updatedAt, shown);
    return shown;
  };
  return live(
    () => [news.status?.cases, Math.floor(Date.now() / REFRESH_MS)],
    async () => {
      const all = (await ask<{ cases: (Case & { current: boolean })[] }>("cases")).cases.reverse();
      const chosen = all.find((found) => found.id === parameters.get("id")) ?? all[0];
      return el(
        "div.stack",
        card(
          ["Cases", badge("plain", "the Judge's word")],
          chosen ? table("cases", [], el("tbody", all.map(row))) : el("p.muted", "The Judge has no case."),
        ),
        chosen && detail(chosen, await verdictOf(chosen)),
      );
    },
  );
}

function names(list: readonly string[]): string {
  return list.length > 0 ? list.map(plain).join(", ") : "nobody";
}

function row(found: Case & { current: boolean }): HTMLElement {
  return el(
    "tr",
    el("td", el("a", { href: link("cases", { id: found.id }) }, `Case ${found.id}`)),
    el("td", badge(found.status === "open" ? "bad" : "plain", found.status)),
    el("td", found.kind),
    el("td.optional", muted(`height ${found.height}`, !found.current && ` of ${plain(found.chain)}`)),
    el("td.wide.optional", `Convicted: ${names(found.convicted)}`),
  );
}

function detail(found: Case, { verified, finding, verdict, signers = {}, differences = [] }: Shown): HTMLElement {
  const save = async () =>
    void download(["verdict", found.chain, found.id], ".json", await request("verdict", { id: found.id }));
  return card(
    [
      `Case ${found.id}: ${verdict.kind} at height ${verdict.height}`,
      badge("plain", verified ? "checked by the gateway" : "not checked, as it is of another chain"),
    ],
    el("p", finding),
    el("p", el("strong", `Convicted: ${names(verdict.convicted)}`)),
    standing(found),
    Object.keys(signers).length > 0 &&
      el(
        "p.muted",
        "The keys are proved. Their names are the disputed chain's, so compare them with your genesis:",
        Object.entries(signers).map(([key, name]) => [` ${plain(name)} `, hash(key)]),
      ),
    Boolean(verdict.silent?.length) && el("p", `Silent, by the reporters' word: ${names(verdict.silent ?? [])}`),
    verdict.job && el("p", "Disputed job: ", el("code", verdict.job.id), ", of ", el("code", verdict.job.function)),
    verdict.differingCommand && el("p", "First differing command: ", el("code", plain(verdict.differingCommand.text))),
    sides(verdict, differences),
    el(
      "div.row",
      button("download-verdict", "Download the verdict", save),
      muted("Anyone can check that file with 'quorate verify'."),
    ),
  );
}

function standing({ status, kind, updatedAt }: Case): HTMLElement {
  const remedy = REMEDIES.get(kind);
  if (status === "open") {
    return el(
      "p.advice",
      { id: "standing" },
      el("strong", "What to do: "),
      remedy ?? "Read the logs of the nodes that reported it. The case closes when the chain goes on.",
    );
  }
  const how =
    remedy === RECOVER || remedy === REPLACE
      ? "A new chain has taken over."
      : remedy === REPAIR
        ? "The nodes that were wrong have since claimed the right result."
        : "The chain has gone on.";
  return el(
    "p.advice.settled",
    { id: "standing" },
    el("strong", "This has been dealt with. "),
    `${how} Closed at `,
    time(updatedAt),
    ".",
  );
}

function sides({ right, wrong = [] }: Verdict, differences: NonNullable<Shown["differences"]>): Content {
  if (!right || wrong.length === 0) return undefined;
  const backers = ({ signedBy, claimedBy }: Outputs) => [...new Set([...signedBy, ...claimedBy])].sort();
  const wereWrong = new Set(wrong.flatMap(backers));
  const repaired = backers(right).filter((name) => wereWrong.has(name));
  const side = (outputs: Outputs, by: string[]) => el("div", hash(outputs.appHash), muted(` by ${names(by)}`));
  const pair = (label: Content, good: Content, bad: Content) =>
    el("tr", el("td.name", label), el("td.right", good), el("td.wrong", bad));
  const rows = el(
    "tbody",
    pair(
      muted("State"),
      side(
        right,
        backers(right).filter((name) => !wereWrong.has(name)),
      ),
      wrong.map((outputs) => side(outputs, backers(outputs))),
    ),
    differences.map((difference) => pair(plain(difference.key), value(difference.right), value(difference.wrong))),
  );
  return [
    el("div.sides", table("differences", ["", "Right", "Wrong"], rows)),
    repaired.length > 0 && el("p", `Repaired since: ${names(repaired)}`),
  ];
}
