import { hex } from "@scure/base";
import { equal } from "../encoding/bytes.js";
import type { LightBlock } from "../generated/quorate/engine_pb.js";
import { claimedHeader } from "./light-block.js";
import type { TrustRoot } from "./trust.js";
import { VerifiedHeader } from "./verified-header.js";

/** Which validators sign each height of one chain, as far as a trusted root and the handovers since then show. */
export class ValidatorHistory {
  readonly #root: TrustRoot;
  readonly #handovers: VerifiedHeader[] = [];

  constructor(root: TrustRoot) {
    this.#root = root;
  }

  /** The handovers that were verified, in rising order. */
  get handovers(): readonly VerifiedHeader[] {
    return this.#handovers;
  }

  /** Learns from the handovers below a height, and passes over those that can add nothing. */
  follow(blocks: readonly LightBlock[], below: bigint): void {
    let passed = this.#handovers.at(-1)?.height ?? this.#root.height - 1;
    for (const block of blocks) {
      const { height } = claimedHeader(block);
      if (height <= passed || height >= below) continue;
      const header = this.verify(block);
      passed = header.height;
      if (!equal(header.validators.hash, header.nextValidatorsHash)) this.#handovers.push(header);
    }
  }

  /** Whether the block claims the validators that are known for its height. If not, a handover may be missing. */
  expects(block: LightBlock): boolean {
    const { height, validatorsHash } = claimedHeader(block);
    const known = this.#hashAt(height);
    return known !== undefined && equal(known, validatorsHash);
  }

  verify(block: LightBlock): VerifiedHeader {
    return VerifiedHeader.verify(block, this.#root.chain, this.#hashAt(claimedHeader(block).height));
  }

  #hashAt(height: bigint): Uint8Array | undefined {
    if (height < this.#root.height) return undefined;
    const handover = this.#handovers.findLast((header) => header.height < height);
    return handover?.nextValidatorsHash ?? hex.decode(this.#root.validators);
  }
}
