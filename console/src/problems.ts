// Says what went wrong and what to do about it, for as long as it is so.
import { GatewayError, RefusedError } from "quorate-verify";
import { byId, type Content, el, fill, refill } from "./dom.js";
import { mayAskAgain } from "./gateway.js";
import { follow } from "./status.js";

const NOTICE_MS = 10_000;

const NEXT_STEPS = new Map([
  [0, "See that 'quorate serve' is running. This page goes on by itself when it is back."],
  [410, "The nodes no longer keep that state. Choose a later one."],
  [502, "The gateway could not verify what the nodes said. See the sections Chain and Cases."],
  [503, "See in the section Chain which nodes are down. This page goes on by itself when they are back."],
]);

let noticeTimer: ReturnType<typeof setTimeout> | undefined;

/** Whether the gateway gave a false answer. An honest one after it does not make up for that, so none is asked for. */
function isLie(error: unknown): boolean {
  return error instanceof RefusedError && error.rule !== "NOT_CONVICTED" && error.rule !== "OWNED";
}

export function explain(error: unknown): string {
  const { message } = error as Error;
  if (error instanceof RefusedError && error.rule === "NOT_CONVICTED") return `${message} Choose an earlier height.`;
  if (isLie(error)) {
    return `The gateway's answer is false, and is not shown. ${message} Do not rely on this gateway, and tell whoever runs it.`;
  }
  if (error instanceof GatewayError && error.status === 401)
    return "This needs the gateway's token, and none was given.";
  return error instanceof GatewayError ? `${error.reason} ${NEXT_STEPS.get(error.status) ?? ""}` : message;
}

export function problem(error: unknown): HTMLElement {
  return el("p.problem", { role: "alert" }, explain(error));
}

/**
 * Returns a place for content that must be fetched. After a failure it shows the controls that offer a way out, and
 * tries again whenever the gateway answers.
 */
export function later(load: () => Promise<Content>, controls?: Content): HTMLElement {
  const holder = el("div", el("p.muted", "Verifying…"));
  const message = el("div");
  const attempt = () => {
    follow(holder, () => {});
    load().then(
      (content) => fill(holder, content),
      (error) => {
        refill(message, problem(error));
        if (!message.isConnected) fill(holder, el("div.stack", controls, message));
        if (!isLie(error)) follow(holder, ({ failure }) => failure ?? attempt());
      },
    );
  };
  // The caller first puts it into the page.
  queueMicrotask(attempt);
  return holder;
}

/** As `later`, but fetches the content again whenever some mark of the cluster's status changes. */
export function live(mark: () => unknown, load: () => Promise<Content>): HTMLElement {
  const holder = el("div", el("p.muted", "Verifying…"));
  let shown: string | undefined;
  let busy = false;
  const update = async () => {
    const now = JSON.stringify([mark()]);
    if (busy || now === shown) return;
    busy = true;
    try {
      refill(holder, await load());
      shown = now;
    } catch (error) {
      refill(holder, problem(error));
      shown = undefined;
      if (isLie(error)) follow(holder, () => {});
    }
    busy = false;
  };
  follow(holder, update);
  update();
  return holder;
}

/** Shows a line at the foot of the page. Good news goes by itself, and bad news with the next action. */
export function notify(text: string, failed = false): void {
  Object.assign(byId("notice"), { textContent: text, hidden: !text, className: failed ? "problem" : "done" });
  clearTimeout(noticeTimer);
  if (!failed) noticeTimer = setTimeout(() => (byId("notice").hidden = true), NOTICE_MS);
}

/** Does what the user asked for, and says how it went. Meanwhile the control takes no second click. */
export async function act(control: HTMLElement, work: () => Promise<string | undefined>): Promise<void> {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  mayAskAgain();
  notify("");
  try {
    notify((await work()) ?? "");
  } catch (error) {
    notify(explain(error), true);
  }
  control.ariaBusy = null;
}

export function button(id: string, label: string, work: () => Promise<string | undefined>): HTMLButtonElement {
  const control = el("button", { id, type: "button" }, label);
  control.onclick = () => act(control, work);
  return control;
}
