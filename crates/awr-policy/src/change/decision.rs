//! The gate's answer on a change. All its text is safe to print.

use std::collections::{BTreeMap, BTreeSet};

use awr_model::changes::Change;
use awr_model::marks::Kind;
use awr_model::{Digest, Standing};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::{Ruling, words};

/// The gate's answer on a change. It serializes as `awr gate --base REF --json` prints it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decision {
    /// Whether the change passes.
    pub ruling: Ruling,
    /// Why, in one line.
    pub reason: String,
    /// Every cause of failure. There are none only if it passes.
    pub failures: Vec<Failure>,
    /// How many paths differ from the base.
    pub changed: usize,
    /// Who changed which of them, by trusted receipts.
    pub authors: Vec<Author>,
    /// For each path that those do not explain, the step that is missing. A claim signs these.
    pub unrecorded: Vec<Change>,
    /// Each check that the policy requires.
    pub checks: Vec<CheckResult>,
    /// Each person's latest word.
    pub approvals: Vec<Word>,
    /// What the trusted receipts cost.
    pub cost: Spent,
    /// The receipts of the change, in the order given.
    pub receipts: Vec<Listed>,
    /// The digest of the change, which an approval names.
    pub change: Digest,
    /// The digest of the tree, which a check names.
    pub tree: Option<Digest>,
}

/// One cause of failure.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The rule's name.
    pub rule: &'static str,
    /// What is wrong.
    pub reason: String,
    /// The changed paths, or the receipts' files, that it is wrong with.
    pub paths: Vec<String>,
    /// What to do about it.
    pub advice: String,
    /// The command for that.
    pub command: String,
}

/// One actor's part in a change.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Author {
    /// Who, as `TYPE:ID`.
    pub actor: String,
    /// For whom.
    pub delegated_by: Option<String>,
    /// The models that their receipts name.
    pub models: BTreeSet<String>,
    /// How many steps they recorded.
    pub steps: usize,
    /// How many claims they signed.
    pub claims: usize,
    /// The changed paths that their receipts touch.
    pub paths: BTreeSet<String>,
}

/// One check that the policy requires.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// Its words, as the policy has them. They are not escaped.
    pub command: Vec<String>,
    /// Whose run meets it, if any does.
    pub passed_by: Option<String>,
    /// Whether that run was in the checker's own folder, where ignored files could help it.
    pub in_place: bool,
}

/// One person's latest word on a change.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Word {
    /// Who, as `TYPE:ID`.
    pub actor: String,
    /// Whether it is an approval, or else a rejection.
    pub approves: bool,
    /// Why it does not count, if it does not.
    pub not_counted: Option<&'static str>,
    /// The reason that they gave.
    pub notes: Option<String>,
    /// Its receipt's file.
    pub file: String,
}

impl Word {
    /// Whether it is an approval that counts.
    pub fn is_approval(&self) -> bool {
        self.approves && self.not_counted.is_none()
    }
}

/// What a change cost.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Spent {
    /// The sum in each currency.
    pub totals: BTreeMap<String, f64>,
    /// The policy's limit in each currency.
    pub limits: BTreeMap<String, f64>,
    /// How many steps have an unknown cost.
    pub unknown: usize,
}

/// One receipt of a change.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its file.
    pub file: String,
    /// Its id, unless it is invalid or altered. It is not escaped.
    pub receipt_id: Option<String>,
    /// Its content hash, likewise, if it declares one.
    #[serde(serialize_with = "hex")]
    pub content_hash: Option<Digest>,
    /// What it is for, likewise.
    pub kind: Option<Kind>,
    /// The verdict on it.
    pub verdict: Standing,
}

fn hex<S: Serializer>(digest: &Option<Digest>, serializer: S) -> Result<S::Ok, S::Error> {
    digest.map(|digest| digest.to_string()).serialize(serializer)
}

impl Decision {
    /// The paths of [`unrecorded`](Self::unrecorded).
    pub fn unrecorded_paths(&self) -> Vec<String> {
        self.unrecorded.iter().map(|change| words::path(&change.path)).collect()
    }
}

impl Serialize for Decision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("passed", &(self.ruling == Ruling::Passed))?;
        object.serialize_entry("exit_code", &(self.ruling.exit_code() as u8))?;
        object.serialize_entry("reason", &self.reason)?;
        object.serialize_entry("tree", &self.tree.map(|tree| tree.to_string()))?;
        object.serialize_entry("change", &self.change.to_string())?;
        object.serialize_entry("changed", &self.changed)?;
        object.serialize_entry("failures", &self.failures)?;
        object.serialize_entry("unrecorded", &self.unrecorded_paths())?;
        object.serialize_entry("authors", &self.authors)?;
        object.serialize_entry("checks", &self.checks)?;
        object.serialize_entry("approvals", &self.approvals)?;
        object.serialize_entry("cost", &self.cost)?;
        object.serialize_entry("receipts", &self.receipts)?;
        object.end()
    }
}
