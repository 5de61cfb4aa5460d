export type { Json, Text } from "./bytes.js";
export { type KeyOptions, type PublicKey, SigningKey, parsePublicKey } from "./keys.js";
export * from "./produce.js";
export type * from "./receipt.js";
export type * from "./results.js";
export type { ArchiveInput } from "./source.js";
export type { ReportOptions, VerifierOptions, VerifyOptions } from "./verifier.js";
export { Verifier, reportStylesheet } from "./verifier.js";

// The API of the reference implementation.
export {
  AgentWorkReceiptDuplicateMemberError,
  AgentWorkReceiptValidationError,
  formatAgentWorkReceiptIssues,
} from "./errors.js";
export * from "./generated/schemas.js";
export * from "./reference/claims.js";
export * from "./reference/constants.js";
export * from "./reference/hash.js";
export * from "./reference/integrity.js";
export * from "./reference/keys.js";
export * from "./reference/review.js";
export * from "./reference/signature.js";
export * from "./reference/trace.js";
export * from "./reference/validate.js";
export { hasUnpairedUtf16Surrogate } from "./serialize.js";
