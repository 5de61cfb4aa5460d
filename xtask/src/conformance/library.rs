//! Receipt-level vectors on this workspace's libraries.

use anyhow::{Result, ensure};
use awr_model::{IntegrityReport, IssueList, KeySet, PublicKey, Validation, Verifier};
use serde_json::json;

use super::case::{Case, Keys};
use super::facts;

pub(super) fn check(case: &Case) -> Result<()> {
    let for_a_library = case.arguments.is_empty() && case.output_lacks.is_none();
    ensure!(for_a_library, "it needs a program, so it belongs in command_vectors");
    let verifier = match &case.keys {
        Keys::None => Verifier::new(),
        Keys::One(key) | Keys::File(key) => Verifier::new().keys(PublicKey::parse(key)?),
        Keys::Set(set) => Verifier::new().keys(KeySet::from_jwks(&set.to_string())?),
    };
    let found = verifier.verify(&case.file);
    let unresolved = found.integrity().map(|integrity| integrity.unresolved_key_ids());
    let result = json!({
        "validation": found.validation(),
        "integrity": found.integrity().and_then(IntegrityReport::of),
        "unresolved_key_ids": unresolved.filter(|ids| !ids.is_empty()),
        "error": match found.validation() {
            Validation::Unreadable(error) => Some(error.to_string()),
            _ => None,
        },
        "review": found.review().map(|review| {
            let mut verdict = json!(review.as_ref().err().map(IssueList::from).unwrap_or_default());
            verdict["ok"] = review.is_ok().into();
            verdict
        }),
    });
    facts::compare(&result, &case.expected)
}
