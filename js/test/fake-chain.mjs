// A chain in memory, with real signatures and proofs. It runs no commands: a test says what each outcome is.
import { create } from "@bufbuild/protobuf";
import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import { hashOfHeader } from "../dist/chain/light-block.js";
import { merkleRoot } from "../dist/chain/merkle.js";
import { ValidatorSet } from "../dist/chain/validator-set.js";
import { compare, join, joinAll, toBytes } from "../dist/encoding/bytes.js";
import { decode, encode } from "../dist/encoding/protobuf.js";
import { sized, varint } from "../dist/encoding/varint.js";
import { CanonicalVoteSchema, HeaderSchema } from "../dist/generated/quorate/engine_pb.js";
import { ReadIndexSchema } from "../dist/generated/quorate/query_pb.js";
import { ChainSchema, OutcomeSchema, OutcomesSchema, TxRecordSchema } from "../dist/generated/quorate/state_pb.js";
import { BodySchema, CommandSchema } from "../dist/generated/quorate/transaction_pb.js";
import { generateSigner } from "../dist/index.js";
import { Path } from "../dist/state/path.js";
import { systemKey } from "../dist/state/system-keys.js";
import { WriteId } from "../dist/state/write-id.js";
import { bitAt, firstDifferingBit } from "../dist/trie/bits.js";
import { parseNodes } from "../dist/trie/nodes.js";

/** It lies far from the local clock, so that a test shows which of the two a client uses. */
export const START_SECONDS = 1_000_000_000n;
export const BLOCK_SECONDS = 10n;

export class FakeChain {
  /** The header at each height, and the state that it signs. */
  blocks = [];
  /** The body, the command and the id of each envelope that ran. */
  ran = [];
  outcomeOf = (command) => ({ values: command.then.map(() => new Uint8Array()) });
  #leaves = new Map();
  #validators = newValidators();

  constructor(id = "test-chain", { open = true, rules = 2 } = {}) {
    this.id = id;
    this.root = { chain: id, height: 1, validators: hex.encode(this.#validators.set.hash) };
    this.setRecord(systemKey.chain, encode(ChainSchema, { chainId: id, open, rules }));
    this.commit();
  }

  /** The height of the newest header. */
  get height() {
    return this.blocks.length - 1;
  }

  get seconds() {
    return START_SECONDS + BLOCK_SECONDS * BigInt(this.height);
  }

  setRecord(key, record, attachment) {
    this.#leaves.set(hex.encode(key), { key, record, attachment });
    return this;
  }

  deleteRecord(key) {
    this.#leaves.delete(hex.encode(key));
    return this;
  }

  /** The value must be short enough to lie in its record. */
  put(key, value) {
    return this.setRecord(Path.parse(key).key, join(1, varint(this.height), sized(toBytes(value))));
  }

  commit({ handOver = false } = {}) {
    const height = Math.max(this.blocks.length, 1);
    const signing = this.#validators;
    if (handOver) this.#validators = newValidators();
    const leaves = [...this.#leaves.values()].sort((a, b) => compare(a.key, b.key));
    const nodes = wholeTrie(leaves);
    const header = create(HeaderSchema, {
      version: { block: 11n, app: 2n },
      chainId: this.id,
      height: BigInt(height),
      time: { seconds: START_SECONDS + BLOCK_SECONDS * BigInt(height) },
      validatorsHash: signing.set.hash,
      nextValidatorsHash: this.#validators.set.hash,
      appHash: parseNodes(nodes).top.hash,
    });
    this.blocks[height] = { lightBlock: sign(header, signing), handOver, leaves, nodes };
    return this;
  }

  run(envelope) {
    const signed = envelope.subarray(0, -64);
    const body = decode(BodySchema, signed.subarray(5));
    const command = decode(CommandSchema, body.commands[0]);
    const id = new WriteId(body.expiry, sha256(signed));
    const outcomes = [encode(OutcomeSchema, { commandHash: sha256(body.commands[0]), ...this.outcomeOf(command) })];
    const record = { height: BigInt(this.height), signer: body.signer, outcomes: merkleRoot(outcomes), commands: 1 };
    this.ran.push({ body, command, id: String(id) });
    this.setRecord(
      systemKey.envelope(id),
      encode(TxRecordSchema, record),
      encode(OutcomesSchema, { outcomes }),
    ).commit();
  }

  get nextValidators() {
    return this.#validators.set.listed();
  }

  /** The last validator's clock is a day ahead. */
  readIndexes(nonce) {
    return this.#validators.signers.map((signer, number) => {
      const time = 1000n * (this.seconds + (number === 3 ? 86_400n : 0n));
      const index = { chainId: this.id, nonces: merkleRoot([nonce]), height: BigInt(this.height - 1), time };
      const signature = signer.sign(join(0, "QRI", 1, encode(ReadIndexSchema, index)));
      return { signer: signer.publicKey, index, signature, count: 1 };
    });
  }
}

/** Encodes a proof that hides nothing, of leaves that are sorted. */
export function wholeTrie(leaves) {
  if (leaves.length === 1) return join(1, sized(leaves[0].key), sized(leaves[0].record));
  const crit = firstDifferingBit(leaves[0].key, leaves.at(-1).key);
  const sides = [0, 1].map((side) => wholeTrie(leaves.filter(({ key }) => bitAt(key, crit) === side)));
  return joinAll([varint(2 + crit), ...sides]);
}

function newValidators() {
  const keys = Array.from({ length: 4 }, generateSigner);
  const set = new ValidatorSet(keys.map(({ publicKey }) => ({ key: { ed25519: publicKey }, power: 10n })));
  return { set, signers: set.members.map(({ key }) => keys.find(({ publicKey }) => publicKey === key)) };
}

function sign(header, { set, signers }) {
  const { height, time, chainId } = header;
  const blockId = { hash: hashOfHeader(header), parts: {} };
  const vote = sized(encode(CanonicalVoteSchema, { type: 2, height, blockId, time, chainId }));
  const precommits = set.members.map(({ address }, index) => ({
    flag: 2,
    validatorAddress: address,
    time,
    signature: signers[index].sign(vote),
  }));
  return { signedHeader: { header, commit: { height, blockId, precommits } }, validators: set.listed() };
}
