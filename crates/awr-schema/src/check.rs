//! The schema stage.

use awr_jcs::Value;

use crate::engine::Schema;
use crate::{Issue, Issues, Version, advice, explain};

/// How many schema violations to report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scope {
    /// The first, as the contract says.
    #[default]
    First,
    /// One for every value at fault, and every member that is missing or unknown.
    All,
}

/// A receipt that fits the schema of its version.
#[derive(Debug, Clone, Copy)]
pub struct Shaped<'a> {
    root: Value<'a>,
    version: Version,
}

impl<'a> Shaped<'a> {
    /// The receipt.
    pub fn root(self) -> Value<'a> {
        self.root
    }

    /// Its version.
    pub fn version(self) -> Version {
        self.version
    }
}

impl<'a> From<Shaped<'a>> for Value<'a> {
    fn from(shaped: Shaped<'a>) -> Self {
        shaped.root
    }
}

/// Checks `receipt` against the schema of the version that it states.
///
/// # Errors
/// The violations. An unknown version or another format is the only one, since nothing else can then be judged.
pub fn check(receipt: Value<'_>, scope: Scope) -> Result<Shaped<'_>, Issues> {
    let version = match receipt.get("schema_version") {
        Some(stated) => stated.as_str().and_then(Version::named).ok_or_else(|| {
            let (problem, fix) = advice::unknown_version(stated);
            Issue::new("/schema_version", "schema.const", problem, fix)
        })?,
        None if is_credential(receipt) => {
            let (problem, fix) = advice::credential();
            return Err(Issue::new("/schema_version", "schema.required", problem, fix).into());
        }
        None => Version::LATEST,
    };
    judge(Schema::of(version), receipt, scope).map(|()| Shaped { root: receipt, version })
}

/// Whether this is a W3C Verifiable Credential. The unrelated format "AWR/2" is one.
fn is_credential(document: Value<'_>) -> bool {
    let kind = document.get("type").into_iter().chain(document.items("type"));
    document.get("credentialSubject").is_some()
        || kind.filter_map(Value::as_str).any(|kind| kind == "VerifiableCredential")
}

/// Checks the shape of a review extension. Paths start at the root of the value's document.
///
/// # Errors
/// The violations.
pub fn check_review(extension: Value<'_>, scope: Scope) -> Result<(), Issues> {
    judge(Schema::review(), extension, scope)
}

fn judge(schema: &'static Schema, value: Value<'_>, scope: Scope) -> Result<(), Issues> {
    if schema.accepts(value) { Ok(()) } else { Err(explain::issues(schema, value, scope)) }
}
