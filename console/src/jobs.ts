// Deploys functions, runs them, and follows their jobs.
import { sha256 } from "@noble/hashes/sha2.js";
import { base64, hex } from "@scure/base";
import { bytesOf, type Job, reasonFor, type View } from "quorate-verify";
import { go, link, numberIn, reload } from "./address.js";
import { type Content, el } from "./dom.js";
import { keptField, sending } from "./drafts.js";
import { bytesOfFile, download } from "./files.js";
import { ask } from "./gateway.js";
import { act, button, live } from "./problems.js";
import { saveReceipt, write } from "./signed.js";
import { chainOf, news } from "./status.js";
import { open, shardOf, shards } from "./views.js";
import { badge, card, count, form, hash, muted, plain, type Tone, table, time } from "./widgets.js";

const LISTED = 20;
const TONES: Record<Job["status"], Tone> = {
  pending: "warn",
  done: "good",
  failed: "bad",
  cancelled: "plain",
  expired: "bad",
};

export function jobs(parameters: URLSearchParams): Content {
  const id = parameters.get("id");
  const signs = news.status?.signer !== undefined;
  return el(
    "div.columns",
    el(
      "div.stack",
      id &&
        el(
          "div",
          { id: "job" },
          whileChanging(numberIn(parameters, "shard"), (view) => detail(view, id, numberIn(parameters, "shard"))),
        ),
      signs && card("Run a function", runner()),
      shards().map((shard) => whileChanging(shard, (view) => list(view, shard))),
    ),
    el("div.stack", whileChanging(shards()[0], functions), signs && card("Deploy a function", deployer())),
  );
}

function whileChanging(shard: number | undefined, load: (view: View) => Promise<Content>): HTMLElement {
  return live(
    () => chainOf(shard)?.height,
    async () => {
      const { view, caution } = await open({ shard });
      return [caution && el("p.caution", `${caution} Its height is ${view.height}.`), await load(view)];
    },
  );
}

function verified(): HTMLElement {
  return badge("good", "verified");
}

async function functions(view: View): Promise<Content> {
  const all = await view.functions();
  const rows = all.map((one) =>
    el("tr", el("td.wide", one.name), el("td", hash(one.hash)), el("td", muted(`height ${one.height}`))),
  );
  return card(
    ["Functions", verified()],
    all.length > 0 ? table("functions", [], el("tbody", rows)) : el("p.muted", "None is deployed."),
  );
}

async function list(view: View, shard: number | undefined): Promise<Content> {
  const all = await view.jobs(LISTED);
  const row = (job: Job) =>
    el(
      "tr",
      el("td.wide", el("a", { href: link("jobs", { id: job.id, shard }) }, el("code", plain(job.call.slice(0, 200))))),
      el("td", badge(TONES[job.status], job.status)),
      el("td.optional", time(job.submittedAt)),
    );
  return card(
    [shard ? `Jobs on shard ${shard}` : "Jobs", verified()],
    all.length > 0 ? table("jobs", [], el("tbody", all.map(row))) : el("p.muted", "No job has been submitted."),
  );
}

async function detail(view: View, id: string, shard: number | undefined): Promise<Content> {
  const job = await view.job(id);
  if (!job) return card("Job", el("p", "It is proved that there is no job with that id."));
  const fact = (label: string, content: Content) => content && [el("dt", muted(label)), el("dd", content)];
  const result = bytesOf(job);
  const name = [job.function, id.slice(0, 19)];
  const receipt = () =>
    saveReceipt("job", { id, shard: shardOf(view) }, name, (part) => part.kind === "job" && part.job.id === job.id);
  const cancel = async () => {
    await ask("job/cancel", {}, { id });
    reload();
    return undefined;
  };
  return card(
    ["Job", badge(TONES[job.status], job.status), verified()],
    el(
      "dl",
      fact("Call", el("code", plain(job.call))),
      fact("Id", el("code", job.id)),
      fact("Code", hash(job.code)),
      fact("Input", el("a", { href: link("tree", { height: job.input, shard }) }, `The state at height ${job.input}`)),
      fact("Deadline", job.status === "pending" && time(job.deadline)),
      fact("Fuel", job.fuel?.toLocaleString("en")),
      fact("Failure", job.failure && `It failed, because ${reasonFor(job.failure)}.`),
      fact(
        "Key",
        job.out && [
          el("a", { href: link("tree", { key: job.out }) }, plain(job.out)),
          job.unwritten !== undefined && ` was not written, because ${reasonFor({ code: job.unwritten })}.`,
        ],
      ),
    ),
    result && el("pre", { id: "result" }, job.value ?? `${count(result.length, "byte")} that are not text`),
    el(
      "div.row",
      button("job-receipt", "Download receipt", receipt),
      result && button("job-result", "Download result", async () => void download(name, "", result)),
      job.status === "pending" && news.status?.signer && button("cancel", "Cancel the job", cancel),
    ),
  );
}

function runner(): Content {
  const call = keptField(
    "call",
    el("input.wide", {
      id: "call",
      placeholder: 'route(depots/north, "200")',
      ariaLabel: "Call",
      required: true,
      spellcheck: false,
    }),
  );
  const out = keptField(
    "out",
    el("input", { id: "out", placeholder: "key for the result", ariaLabel: "Key for the result" }),
  );
  const submit = async () => {
    const { job, shard } = await sending(["call", "out"], () =>
      ask<{ job: Job; shard?: number }>("jobs", {}, { call: call.value, out: out.value || undefined }),
    );
    go(link("jobs", { id: job.id, shard }));
    return undefined;
  };
  const runNow = async () => {
    const [name] = call.value.trim().split(/[\s(]/);
    const [route, body] = out.value ? ["put", { key: out.value, call: call.value }] : ["run", { call: call.value }];
    const { command, results, height } = await sending(["call", "out"], () =>
      write(route, body, (ran) => ran.command.includes(`${name}(`)),
    );
    return `Verified: at height ${height}, ${plain(command)} gave ${results[0]?.value === undefined ? "bytes that are not text" : plain(results[0].value.slice(0, 1000))}.`;
  };
  return [
    form(
      (element) => act(element, submit),
      call,
      out,
      el("button.primary", { id: "submit" }, "Run as a job"),
      button("run", "Run at once", runNow),
    ),
    el(
      "p.muted",
      "Each argument is a key, or text in double quotes. A job can take hours. A call that runs at once has some 10 ms.",
    ),
  ];
}

function deployer(): Content {
  const name = el("input.wide", {
    id: "function-name",
    placeholder: "name",
    ariaLabel: "Function's name",
    required: true,
  });
  const chooser = el("input", { id: "module", type: "file", ariaLabel: "WebAssembly module", required: true });
  chooser.onchange = () => (name.value ||= chooser.files?.[0]?.name.replace(/\.wasm$/, "").replace(/\W/g, "_") ?? "");
  const deploy = async () => {
    const [file] = chooser.files ?? [];
    if (!file) return undefined;
    const module = await bytesOfFile(file);
    const code = hex.encode(sha256(module));
    const deployed = name.value;
    const there = (await (await open({ shard: shards()[0] })).view.functions()).find((one) => one.name === deployed);
    if (there && there.hash !== code && !confirm(`Replace the code that ${deployed} stands for?`)) return undefined;
    // biome-ignore lint/suspicious/noThenProperty: The gateway names a transaction's steps so.
    const body = { then: [{ op: "deploy", name: deployed, moduleBase64: base64.encode(module) }] };
    await write("txn", body, ({ results }) =>
      results.some((step) => step.deployed === deployed && step.value === code),
    );
    reload();
    return `Verified: ${deployed} now stands for the code ${code.slice(0, 12)}.`;
  };
  return form((element) => act(element, deploy), chooser, name, el("button", { id: "deploy" }, "Deploy"));
}
