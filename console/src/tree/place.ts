// Which key and which state the section Tree shows.
import type { ViewOptions } from "quorate-verify";
import { link, numberIn } from "../address.js";
import type { Parameters } from "../gateway.js";

export const ROOT = "/";

export class Place {
  readonly key: string;
  readonly height: number | undefined;
  readonly at: string | null;
  readonly shard: number | undefined;

  constructor(readonly parameters: URLSearchParams) {
    this.key = parameters.get("key")?.replace(/^\/|\/$/g, "") || ROOT;
    this.height = numberIn(parameters, "height");
    this.at = parameters.get("at");
    this.shard = numberIn(parameters, "shard");
  }

  get isPast(): boolean {
    return this.height !== undefined || this.at !== null;
  }

  options(shard = this.shard): ViewOptions {
    return { key: this.key, height: this.height, at: this.at ? new Date(this.at) : undefined, shard };
  }

  /** A link to another key in the same state. */
  linkTo(key: string, more: Parameters = {}): string {
    return link("tree", { key, height: this.height, at: this.at, shard: this.shard, ...more });
  }

  child(name: string): string {
    return this.key === ROOT ? name : `${this.key}/${name}`;
  }
}
