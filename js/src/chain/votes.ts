import { create } from "@bufbuild/protobuf";
import { equal } from "../encoding/bytes.js";
import { encode } from "../encoding/protobuf.js";
import { sized } from "../encoding/varint.js";
import { demand } from "../errors.js";
import { CanonicalVoteSchema, type Commit, type Precommit, PrecommitSchema } from "../generated/quorate/engine_pb.js";
import { completeBlockId } from "./light-block.js";
import { isStrictlyValid, isValidVote } from "./signatures.js";
import type { Validator, ValidatorSet } from "./validator-set.js";

const PRECOMMIT_TYPE = 2;
const ABSENT = 1;
const FOR_THE_BLOCK = 2;
const FOR_NO_BLOCK = 3;

/** The start of the year 1, which is the engine's time for a vote that is absent. */
const ZERO_TIME = { seconds: -62_135_596_800n };

export interface JudgedVote {
  readonly validator: Validator;
  /** Whether it is for the block, and has a valid signature. */
  readonly counts: boolean;
  /** Whether its signature also passes the strict rule. */
  readonly strict: boolean;
  /** The vote as a receipt holds it, without anything that its validator did not sign. */
  readonly canonical: Precommit;
}

/** Gives a vote for each validator, in their order. An invalid one is absent, and does not spoil the commit. */
export function judgeVotes(chain: string, commit: Commit, { members }: ValidatorSet): JudgedVote[] {
  const complaint = "The signatures are not one for each validator, in the validators' order.";
  demand(commit.precommits.length === members.length, "ONE_VOTE_EACH", complaint);
  return members.map((validator, index) => {
    const vote = commit.precommits[index];
    demand(
      vote !== undefined && (vote.flag !== FOR_THE_BLOCK || equal(vote.validatorAddress, validator.address)),
      "ONE_VOTE_EACH",
      complaint,
    );
    return judgeVote(chain, commit, vote, validator);
  });
}

function judgeVote(chain: string, commit: Commit, vote: Precommit, validator: Validator): JudgedVote {
  const { flag, signature } = vote;
  const time = vote.time ?? {};
  const message = sized(
    encode(CanonicalVoteSchema, {
      type: PRECOMMIT_TYPE,
      height: commit.height,
      round: BigInt(commit.round),
      blockId: flag === FOR_THE_BLOCK ? completeBlockId(commit.blockId) : undefined,
      time,
      chainId: chain,
    }),
  );
  const cast = flag === FOR_THE_BLOCK || flag === FOR_NO_BLOCK;
  const strict = cast && isStrictlyValid(signature, message, validator.key);
  const valid = strict || (cast && isValidVote(signature, message, validator.key));
  const kept = valid
    ? { flag, validatorAddress: validator.address, time, signature }
    : { flag: ABSENT, time: ZERO_TIME };
  return { validator, counts: valid && flag === FOR_THE_BLOCK, strict, canonical: create(PrecommitSchema, kept) };
}
