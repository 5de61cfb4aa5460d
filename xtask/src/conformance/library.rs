//! Receipt-level vectors on this workspace's libraries.

use anyhow::{Result, ensure};
use awr_model::{Answer, KeySet, PublicKey, Verifier};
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
    facts::compare(&json!(Answer::new(&found, false, None)), &case.expected)
}
