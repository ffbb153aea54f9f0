// Follows what the gateway says of the cluster. None of this is verified, so it is only ever used to warn.
import type { TrustRoot } from "quorate-verify";
import { ask } from "./gateway.js";

export interface NodeStatus {
  readonly address: string;
  readonly name?: string;
  readonly height?: number;
  readonly ageSeconds?: number;
  readonly error?: string;
}

export interface ChainStatus {
  readonly chain: string;
  readonly shard?: number;
  readonly height?: number;
  /** The first height whose state a verdict has shown to be false. */
  readonly falseFrom?: number;
  readonly nodes: readonly NodeStatus[];
}

export interface Outputs {
  readonly appHash: string;
  readonly signedBy: readonly string[];
  readonly claimedBy: readonly string[];
}

export interface Verdict {
  readonly kind: string;
  readonly chain: string;
  readonly height: number;
  readonly convicted: readonly string[];
  readonly silent?: readonly string[];
  readonly right?: Outputs;
  readonly wrong?: readonly Outputs[];
  readonly job?: { readonly id: string; readonly function: string };
  readonly differingCommand?: { readonly text: string };
}

export interface Case extends Verdict {
  readonly id: string;
  readonly status: "open" | "closed";
  readonly finding: string;
  readonly updatedAt: string;
}

export interface Status {
  readonly roots: readonly TrustRoot[];
  readonly chains: readonly ChainStatus[];
  /** Those that are open. */
  readonly cases: readonly Case[];
  readonly judgeError?: string;
  /** The gateway's own key, if it has one. */
  readonly signer?: string;
}

/** The gateway's last word, and why there is no newer one if that is so. */
export interface News {
  readonly status?: Status;
  readonly failure?: Error;
}

const POLL_MS = 1500;
/** A node this many heights behind the best is not merely a moment late. */
const BEHIND = 3;
const STALE_SECONDS = 60;

const listeners = new Map<Node, (news: News) => void>();

export let news: News = {};

/** Tells a listener of each answer, for as long as its element is in the page. */
export function follow(element: Node, listener: (news: News) => void): void {
  listeners.set(element, listener);
}

export async function poll(): Promise<void> {
  news = await ask<Status>("status").then(
    (status) => ({ status }),
    (failure: Error) => ({ status: news.status, failure }),
  );
  setTimeout(poll, POLL_MS);
  for (const [element, listener] of [...listeners]) {
    if (element.isConnected) listener(news);
    else listeners.delete(element);
  }
}

export function chainOf(shard: number | undefined): ChainStatus | undefined {
  return news.status?.chains.find((chain) => (chain.shard ?? 0) === (shard ?? 0));
}

export function casesOf(chain: ChainStatus | undefined): Case[] {
  return news.status?.cases.filter((found) => found.chain === chain?.chain) ?? [];
}

/** The first height whose state must not be shown, by the gateway's word or by the Judge's. */
export function falseFrom(chain: ChainStatus | undefined): number | undefined {
  const heights = casesOf(chain).flatMap(({ kind, height }) =>
    kind === "faulty-quorum" ? height : kind === "fork" ? height - 1 : [],
  );
  const lowest = Math.min(chain?.falseFrom ?? Infinity, ...heights);
  return lowest === Infinity ? undefined : lowest;
}

/** Whether too few validators agree, or answer, for the chain to go on. */
export function isHalted(chain: ChainStatus | undefined): boolean {
  return casesOf(chain).some(({ kind }) => kind === "split" || kind === "unreachable");
}

export function conditionOf(
  node: NodeStatus,
  chain: ChainStatus,
): "convicted" | "failing" | "honest" | "waiting" | "behind" | "well" {
  const cases = casesOf(chain);
  const name = node.name ?? "";
  if (cases.some((found) => found.convicted.includes(name))) return "convicted";
  if (node.error) return "failing";
  // The honest nodes stop where a quorum went wrong, and so seem to be the ones that are behind.
  if (falseFrom(chain) !== undefined)
    return cases.some((found) => found.right?.claimedBy.includes(name)) ? "honest" : "waiting";
  if (isHalted(chain)) return "waiting";
  return (chain.height ?? 0) - (node.height ?? 0) > BEHIND || (node.ageSeconds ?? 0) > STALE_SECONDS
    ? "behind"
    : "well";
}
