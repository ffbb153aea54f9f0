import { claimedHeader } from "../chain/light-block.js";
import type { ValidatorHistory } from "../chain/validator-history.js";
import type { VerifiedHeader } from "../chain/verified-header.js";
import { demand } from "../errors.js";
import type { Receipt } from "../generated/quorate/receipt_pb.js";
import type { Reading } from "../state/reading.js";
import { type PageQuery, type VerifiedPage, verifyPage } from "../trie/page.js";

/** Meets the needs of a reading from one part of a receipt, in order, and remembers what was taken. */
export class PartEvidence {
  readonly pages: VerifiedPage[] = [];
  readonly otherHeaders: VerifiedHeader[] = [];
  readonly #part: Receipt;
  readonly #validators: ValidatorHistory;
  readonly #states: Map<number, VerifiedHeader>;

  constructor(part: Receipt, validators: ValidatorHistory, own: VerifiedHeader) {
    this.#part = part;
    this.#validators = validators;
    this.#states = new Map([[own.stateHeight, own]]);
  }

  run<Answer>(reading: Reading<Answer>): Answer {
    let step = reading.next();
    while (!step.done) {
      const need = step.value;
      step = reading.next("page" in need ? this.#nextPage(need.page) : this.stateAt(need.stateHeight));
    }
    return step.value;
  }

  stateAt(height: number): VerifiedHeader {
    const known = this.#states.get(height);
    if (known) return known;
    const block = this.#part.otherHeaders[this.otherHeaders.length];
    demand(
      block !== undefined && claimedHeader(block).height === BigInt(height + 1),
      "PROOF_COMPLETE",
      `The evidence lacks the header of block ${height + 1}.`,
    );
    const header = this.#validators.verify(block);
    header.demandKnownRules();
    this.otherHeaders.push(header);
    this.#states.set(height, header);
    return header;
  }

  #nextPage(query: PageQuery): VerifiedPage {
    const proof = this.#part.pages[this.pages.length];
    demand(proof !== undefined, "PROOF_COMPLETE", "The evidence lacks a proof that its answer needs.");
    const page = verifyPage(proof, query);
    this.pages.push(page);
    return page;
  }
}
