import { fieldsOf, isObject, type JsonObject } from "../encoding/json.js";
import { quote } from "../encoding/quote.js";
import { InputError } from "../errors.js";
import { GatewayError } from "./errors.js";

export interface GatewayOptions {
  /** The gateway's address, such as `http://127.0.0.1:26090`. */
  readonly gateway: string | URL;
  /** It is sent as `Authorization: Bearer`. A function is asked before each request. */
  readonly token?: string | (() => string | undefined | Promise<string | undefined>);
  readonly fetch?: typeof fetch;
}

/** Exchanges JSON with a gateway's relay routes. */
export class Gateway {
  readonly #options: GatewayOptions;
  readonly #timeoutMs: number;

  constructor(options: GatewayOptions, timeoutMs: number) {
    if (!/^(https?:\/\/|[./])/i.test(String(options.gateway))) {
      throw new InputError("`gateway` must be an address such as http://127.0.0.1:26090, or in a page a path.");
    }
    this.#options = options;
    this.#timeoutMs = timeoutMs;
  }

  /** A request with a body is a POST. */
  async request(route: string, parameters: Record<string, string>, body?: JsonObject): Promise<JsonObject> {
    const query = String(new URLSearchParams(parameters));
    const url = `${String(this.#options.gateway).replace(/\/$/, "")}/v1/relay/${route}${query && `?${query}`}`;
    const { status, text } = await this.#exchange(url, body);
    const reply = parseReply(text);
    if (status < 300 && isObject(reply)) return reply;
    const { error } = fieldsOf(reply);
    const content = typeof error === "string" ? `the message ${quote(error)}` : "nothing that this client can read";
    throw new GatewayError(`The gateway answered with status ${status} and ${content}.`, status, {
      reason: typeof error === "string" ? error : undefined,
    });
  }

  async #exchange(url: string, body: JsonObject | undefined): Promise<{ status: number; text: string }> {
    const { token, fetch = globalThis.fetch } = this.#options;
    const bearer = typeof token === "function" ? await token() : token;
    const signal = AbortSignal.timeout(this.#timeoutMs);
    try {
      const response = await fetch(url, {
        method: body ? "POST" : "GET",
        headers: {
          ...(bearer && { Authorization: `Bearer ${bearer}` }),
          ...(body && { "Content-Type": "application/json" }),
        },
        body: body && JSON.stringify(body),
        cache: "no-store",
        signal,
      });
      return { status: response.status, text: await response.text() };
    } catch (cause) {
      const problem = signal.aborted ? `did not answer within ${this.#timeoutMs} ms` : "could not be reached";
      const hint = "document" in globalThis ? " A page of another site needs its --allow-origin." : "";
      throw new GatewayError(`The gateway at ${quote(String(this.#options.gateway))} ${problem}.${hint}`, 0, {
        cause,
        reason: `The gateway ${problem}.`,
      });
    }
  }
}

function parseReply(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
