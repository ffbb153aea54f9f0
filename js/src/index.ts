export { shardOf } from "./chain/shard.js";
export { type Trust, type TrustRoot, trustFromGenesis, trustFromRoots } from "./chain/trust.js";
export { Client, type ClientOptions, type ReadOptions, type ViewOptions } from "./client/client.js";
export { GatewayError, OutcomeUnknownError, RejectedError } from "./client/errors.js";
export { generateSigner, type Signer, signerFromKeyFile, signerFromPem, signerFromSeed } from "./client/signer.js";
export type {
  Argument,
  CallOptions,
  Condition,
  Literal,
  Step,
  Transaction,
  WriteOptions,
} from "./client/transaction.js";
export type { HistoryOptions, Item, ListOptions, View, WriteStatus } from "./client/view.js";
export type { WriteResult } from "./client/writer.js";
export type { FileContent } from "./encoding/json.js";
export { quote } from "./encoding/quote.js";
export { InputError, OtherDocumentError, RefusedError, type Rule, UncheckableError } from "./errors.js";
export {
  type Basis,
  type CountFact,
  type Fact,
  type HistoryFact,
  type JobFact,
  type ListingFact,
  type PartStatement,
  partsOf,
  type ShardsStatement,
  type Statement,
  type ValuesFact,
  type WriteFact,
} from "./receipt/statement.js";
export { type VerifiedReceipt, type VerifyOptions, verifyReceipt } from "./receipt/verify.js";
export type { DeployedFunction } from "./state/catalog.js";
export type { Entry, KeyValue } from "./state/entries.js";
export { type Failure, reasonFor } from "./state/failure.js";
export type { Change, Earlier, History } from "./state/history.js";
export type { Job } from "./state/jobs.js";
export type { ListingOptions } from "./state/listing.js";
export type { ProofPath } from "./state/proof-path.js";
export { bytesOf, type Value } from "./state/value.js";
export type { AppliedWrite, RejectedWrite, StepResult, UnrecordedWrite } from "./state/writes.js";
