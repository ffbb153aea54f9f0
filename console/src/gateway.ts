// Calls the gateway, and asks the user for its token when it wants one.
import { GatewayError } from "quorate-verify";
import { byId } from "./dom.js";

export type Parameters = Record<string, string | number | boolean | readonly string[] | null | undefined>;

const PATIENCE_MS = 90_000;

let asking: Promise<void> | undefined;
let declined = false;

export function query(parameters: Parameters): URLSearchParams {
  return new URLSearchParams(
    Object.entries(parameters).flatMap(([name, values]) => [values ?? []].flat().map((one) => [name, String(one)])),
  );
}

/** Takes the token or the code from the link that the gateway printed, and leaves neither in the address. */
export function logInFromAddress(): void {
  const [, kind, secret = ""] = location.hash.match(/^#(login|token)=(.*)/) ?? [];
  if (!kind) return;
  history.replaceState(null, "", "#tree");
  if (kind === "token") {
    sessionStorage.setItem("token", secret);
    return;
  }
  // A link that has been used leaves the way of typing the token.
  asking = fetch("v1/login", { method: "POST", body: JSON.stringify({ code: secret }) })
    .then(async (response) =>
      response.ok ? sessionStorage.setItem("token", (await response.json()).session) : undefined,
    )
    .catch(() => {})
    .finally(() => (asking = undefined));
}

/** Lets the next refusal ask for the token again, after the user has declined to give it. */
export function mayAskAgain(): void {
  declined = false;
}

/** As `fetch`, with the token. Requests that are refused together share one question. */
export async function fetchWithToken(url: RequestInfo | URL, request?: RequestInit): Promise<Response> {
  for (;;) {
    await asking;
    const token = sessionStorage.getItem("token");
    const headers = new Headers(request?.headers);
    if (token) headers.set("Authorization", `Bearer ${encodeURIComponent(token)}`);
    const response = await fetch(url, { ...request, headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status !== 401 || declined) return response;
    if (token === sessionStorage.getItem("token"))
      asking ??= askForToken(Boolean(token)).finally(() => (asking = undefined));
  }
}

/** Returns the text of an answer, which is only the gateway's word. A proved absence is an answer too. */
export async function request(route: string, parameters: Parameters = {}, body?: object): Promise<string> {
  const init = body && { method: "POST", body: JSON.stringify(body) };
  const { status, text } = await fetchWithToken(`v1/${route}?${query(parameters)}`, init)
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => ({ status: 0, text: "" }));
  const answer = parse(text);
  if (answer && (status < 300 || (status === 404 && answer.receipt))) return text;
  throw new GatewayError(answer?.error ?? "The gateway does not answer.", answer ? status : 0);
}

export async function ask<Answer>(route: string, parameters: Parameters = {}, body?: object): Promise<Answer> {
  return JSON.parse(await request(route, parameters, body));
}

/** A reverse proxy answers with a page of its own when the gateway is down. */
function parse(text: string): { error?: string; receipt?: object } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function askForToken(wasWrong: boolean): Promise<void> {
  const dialog = byId<HTMLDialogElement>("unlock");
  const input = byId<HTMLInputElement>("token");
  byId("wrong-token").hidden = !wasWrong;
  input.value = dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  declined = !dialog.returnValue;
  sessionStorage.setItem("token", declined ? "" : input.value.trim());
}
