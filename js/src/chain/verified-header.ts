import { create } from "@bufbuild/protobuf";
import { equal, toNumber } from "../encoding/bytes.js";
import { encode } from "../encoding/protobuf.js";
import { quote } from "../encoding/quote.js";
import { NANOS_PER_MILLI, NANOS_PER_SECOND } from "../encoding/time.js";
import { demand, UncheckableError } from "../errors.js";
import {
  type Commit,
  type Header,
  HeaderSchema,
  type LightBlock,
  LightBlockSchema,
  SignedHeaderSchema,
} from "../generated/quorate/engine_pb.js";
import { claimedHeader, completeBlockId, hashOfHeader } from "./light-block.js";
import { shardOf } from "./shard.js";
import { type Validator, ValidatorSet } from "./validator-set.js";
import { type JudgedVote, judgeVotes } from "./votes.js";

const NEWEST_KNOWN_RULES = 2n;

/** A header that a quorum of the trusted validators signed. Only `verify` can make one. */
export class VerifiedHeader {
  readonly chain: string;
  /** It is 0 on a chain without shards. */
  readonly shard: number;
  readonly height: number;
  /** In nanoseconds since 1970. */
  readonly time: bigint;
  /** A header is fixed before its block runs, so it signs the state after the block before. */
  readonly stateHeight: number;
  /** In milliseconds since 1970. */
  readonly stateTime: bigint;
  readonly root: Uint8Array;
  readonly nextValidatorsHash: Uint8Array;

  private constructor(
    private readonly header: Header,
    private readonly commit: Commit,
    private readonly votes: readonly JudgedVote[],
    readonly validators: ValidatorSet,
    readonly hash: Uint8Array,
  ) {
    this.chain = header.chainId;
    this.shard = shardOf(header.chainId);
    this.height = toNumber(header.height);
    this.time = (header.time?.seconds ?? 0n) * NANOS_PER_SECOND + BigInt(header.time?.nanos ?? 0);
    this.stateHeight = this.height - 1;
    this.stateTime = this.time / NANOS_PER_MILLI;
    this.root = header.appHash;
    this.nextValidatorsHash = header.nextValidatorsHash;
  }

  /** `knownValidators` is the hash that is trusted for the block's height, if any is. */
  static verify(block: LightBlock, chain: string, knownValidators: Uint8Array | undefined): VerifiedHeader {
    const validators = new ValidatorSet(block.validators);
    const header = claimedHeader(block);
    const commit = block.signedHeader?.commit;
    const subject = `The header of block ${header.height}`;
    demand(
      header.chainId === chain,
      "SAME_CHAIN",
      `${subject} is of the chain ${quote(header.chainId)}, and not of ${quote(chain)}.`,
    );
    demand(
      knownValidators !== undefined &&
        equal(knownValidators, header.validatorsHash) &&
        equal(knownValidators, validators.hash),
      "KNOWN_VALIDATORS",
      `${subject} names other validators than those that you trust for that block.`,
    );
    demand(
      encode(SignedHeaderSchema, block.signedHeader ?? {}).length <= 1500 + 250 * validators.members.length,
      "WELL_FORMED",
      `${subject} is larger than any real one.`,
    );
    const hash = hashOfHeader(header);
    demand(
      commit?.height === header.height && equal(completeBlockId(commit.blockId).hash, hash),
      "COMMIT_MATCHES_HEADER",
      `${subject} comes with signatures that are for something else.`,
    );
    const votes = judgeVotes(chain, commit, validators);
    demand(
      validators.isQuorum(votes.filter((vote) => vote.counts).map((vote) => vote.validator)),
      "QUORUM",
      `${subject} is not signed by validators with more than two thirds of the voting power.`,
    );
    return new VerifiedHeader(header, commit, votes, validators, hash);
  }

  /** Those whose votes count. If the votes that pass the strict rule are a quorum, only their validators are named. */
  get signers(): Validator[] {
    const counted = this.votes.filter((vote) => vote.counts);
    const strict = counted.filter((vote) => vote.strict).map((vote) => vote.validator);
    return this.validators.isQuorum(strict) ? strict : counted.map((vote) => vote.validator);
  }

  /** Later rules may give records another meaning, so a state under them must not be read. */
  demandKnownRules(): void {
    const rules = this.header.version?.app ?? 0n;
    if (rules > NEWEST_KNOWN_RULES) {
      throw new UncheckableError(
        `Block ${this.height} runs under version ${rules} of the rules, and this release knows them up to version ${NEWEST_KNOWN_RULES}. Use a newer release.`,
      );
    }
  }

  /** The light block in the one form that a receipt may hold. */
  canonical(): LightBlock {
    const { header, commit } = this;
    const { $typeName: _, ...fields } = header;
    return create(LightBlockSchema, {
      signedHeader: {
        header: create(HeaderSchema, {
          ...fields,
          version: header.version ?? {},
          time: header.time ?? {},
          lastBlockId: completeBlockId(header.lastBlockId),
        }),
        commit: {
          height: commit.height,
          round: commit.round,
          blockId: completeBlockId(commit.blockId),
          precommits: this.votes.map((vote) => vote.canonical),
        },
      },
      validators: this.validators.listed(),
    });
  }
}
