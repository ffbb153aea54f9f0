export { type Trust, type TrustRoot, trustFromGenesis, trustFromRoots } from "./chain/trust.js";
export type { FileContent } from "./encoding/json.js";
export { quote } from "./encoding/quote.js";
export { RefusedError, type Rule, UncheckableError } from "./errors.js";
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
export type { Entry, KeyValue } from "./state/entries.js";
export { type Failure, reasonFor } from "./state/failure.js";
export type { Change, Earlier, History } from "./state/history.js";
export type { Job } from "./state/jobs.js";
export type { ListingOptions } from "./state/listing.js";
export { bytesOf, type Value } from "./state/value.js";
export type { AppliedWrite, RejectedWrite, StepResult, UnrecordedWrite } from "./state/writes.js";
