// What this browser trusts, and the client that verifies every answer against it.
import { Client, type Trust, type TrustRoot, trustFromRoots, type VerifyOptions } from "quorate-verify";
import { fetchWithToken } from "./gateway.js";
import { falseFrom, type Status } from "./status.js";

export interface Trusted {
  readonly trust: Trust;
  /** Whether the user gave the genesis as a file. Otherwise it is the one that the gateway named at the first visit. */
  readonly fromFile: boolean;
  readonly client: Client;
  readonly verdicts: readonly string[];
}

const STORED = "quorate-trust";

let held: Trusted | undefined;

export function trusted(): Trusted {
  if (!held) throw new Error("No genesis is trusted yet.");
  return held;
}

export function verifyOptions(): VerifyOptions {
  const { trust, verdicts } = trusted();
  return { trust, verdicts };
}

export function trustAnew(roots: readonly TrustRoot[], fromFile: boolean): void {
  const trust = trustFromRoots(roots);
  localStorage.setItem(STORED, JSON.stringify({ roots, fromFile }));
  held = connect(trust, fromFile, []);
}

/** Takes up the gateway's genesis at the first visit, and from then on only the heights that it says are false. */
export function learn(status: Status): void {
  if (!held) {
    const { roots, fromFile } = JSON.parse(localStorage.getItem(STORED) ?? "null") ?? {
      roots: status.roots,
      fromFile: false,
    };
    trustAnew(roots, fromFile);
  }
  const { trust, fromFile, verdicts: known } = trusted();
  const verdicts = status.chains
    .filter((chain) => falseFrom(chain) !== undefined && trust.roots.some((root) => root.chain === chain.chain))
    .map((chain) =>
      JSON.stringify({
        format: "quorate-verdict",
        kind: "faulty-quorum",
        chain: chain.chain,
        height: falseFrom(chain),
      }),
    );
  const fresh = verdicts.filter((verdict) => !known.includes(verdict));
  if (fresh.length > 0) held = connect(trust, fromFile, [...known, ...fresh]);
}

/** The gateway's genesis, if that is not the one that this browser trusts. */
export function otherGenesis(status: Status): Trust | undefined {
  const served = trustFromRoots(status.roots);
  return served.fingerprint === trusted().trust.fingerprint ? undefined : served;
}

function connect(trust: Trust, fromFile: boolean, verdicts: readonly string[]): Trusted {
  return { trust, fromFile, verdicts, client: new Client({ gateway: ".", trust, verdicts, fetch: fetchWithToken }) };
}
