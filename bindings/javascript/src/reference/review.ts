// The review extension. It never changes a receipt's verdict.

import { native } from "../load.js";
import type * as records from "../receipt.js";
import type { AgentWorkReceiptValidationIssue } from "../results.js";
import { ORGX_REVIEW_EXTENSION_KEY } from "./constants.js";
import { issuesOf } from "./lenient.js";

type Receipt = records.AgentWorkReceipt;
type Review = records.OrgxReviewExtension;

export type OrgxReviewDomain = NonNullable<Review["domain"]>;
export type OrgxReviewSubjectType = records.OrgxReviewSubject["type"];
export type OrgxReviewSourceCheck = records.OrgxReviewCriterion["source_check"];
export type OrgxReviewLensKey = keyof records.OrgxReviewLenses;
export type OrgxReviewLensStatus = records.OrgxReviewLens["status"];
export type OrgxReviewEpisodeKind = records.OrgxReviewEpisode["kind"];
export type OrgxReviewLayerKey = keyof records.OrgxReviewLayers;

export type OrgxReviewExtensionValidationResult =
  | { readonly ok: true; readonly review: Review | null }
  | { readonly ok: false; readonly issues: readonly AgentWorkReceiptValidationIssue[] };

/** The receipt's review, unchecked; `null` if it has none. */
export function getOrgxReviewExtension(receipt: Receipt): Review | null {
  const review: unknown = receipt.extensions?.[ORGX_REVIEW_EXTENSION_KEY];
  return typeof review === "object" && !Array.isArray(review) ? (review as Review | null) : null;
}

/** Checks the receipt's review. To have none is no fault: `review` is then `null`. */
export function validateOrgxReviewExtension(receipt: Receipt): OrgxReviewExtensionValidationResult {
  const review = getOrgxReviewExtension(receipt);
  const list = issuesOf({ ...receipt }, native().reviewIssues);
  return list ? { ok: false, issues: list.issues } : { ok: true, review };
}
